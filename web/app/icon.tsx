const PATHS = {
  alert: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18ZM12 7.5v5.5M12 16.4v.1",
  back: "m14 6-6 6 6 6",
  forward: "m10 6 6 6-6 6",
  pause: "M9 6v12M15 6v12",
  play: "M8 5v14l11-7Z",
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "m6 6 12 12M18 6 6 18",
  copy: "M9 9h11v11H9ZM15 5V4H4v11h1",
  download: "M12 4v11m-5-4.5 5 5 5-5M5 20h14",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  folder: "M3 5h6.5l2 3H21v11H3Z",
  info: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18ZM12 11v5.5M12 7.6v.1",
  lock: "M5.5 11h13v9h-13ZM8.5 11V7.5a3.5 3.5 0 0 1 7 0V11",
  minus: "M5 12h14",
  picture: "M3.5 4.5h17v15h-17ZM4 17l5-5 4 4 2.5-2.5L20 18M15.5 9v.1",
  plus: "M5 12h14M12 5v14",
  split: "m9 7-5 5 5 5M15 7l5 5-5 5",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface ButtonProps {
  icon: IconName;
  label: string;
  onClick: () => void;
  /** For what goes away, so that the second half of a double click does not hit what takes its place. */
  once?: boolean;
}

export function IconButton({ icon, label, onClick, once }: ButtonProps) {
  return (
    <button
      type="button"
      class="quiet square"
      aria-label={label}
      title={label}
      onClick={({ detail }) => (!once || detail < 2) && onClick()}
    >
      <Icon name={icon} />
    </button>
  );
}
