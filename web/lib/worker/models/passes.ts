import type { NoiseLevel } from "../../api/types.ts";

interface Choice {
  scale: number;
  noise: NoiseLevel[];
}

export interface Pass<Network> {
  colour: Network;
  /** Without one, alpha is enlarged bicubically. */
  alpha?: Network;
}

function scaleOf(chain: Choice[]): number {
  return chain.reduce((product, network) => product * network.scale, 1);
}

/**
 * The fewest networks that enlarge by `factor` or more, of which only the first denoises. Among equals it
 * takes those that overshoot least, and then small scales first, which leave later passes fewer pixels.
 */
export function chooseChain<Network extends Choice>(
  networks: Network[],
  factor: number,
  noise: NoiseLevel,
): Network[] {
  const serving = (level: NoiseLevel) =>
    networks.filter((network) => network.noise.includes(level)).sort((a, b) => a.scale - b.scale);
  if (factor <= 1) return noise === -1 ? [] : serving(noise).slice(0, 1);

  const enlarging = (level: NoiseLevel) => serving(level).filter((network) => network.scale > 1);
  let chains = enlarging(noise).map((network) => [network]);
  while (chains.length > 0) {
    const [best] = chains.filter((chain) => scaleOf(chain) >= factor).sort((a, b) => scaleOf(a) - scaleOf(b));
    if (best) return best;
    chains = chains.flatMap((chain) => enlarging(-1).map((network) => [...chain, network]));
  }
  throw new Error(`no network enlarges at noise level ${noise}`);
}

/** Alpha has no noise, so it takes the clean network of the same scale. At 1× it stays as it is. */
export function withAlpha<Network extends Choice>(networks: Network[], colour: Network): Pass<Network> {
  const alpha = networks.find(
    ({ scale, noise }) => scale > 1 && scale === colour.scale && noise.includes(-1),
  );
  return { colour, alpha };
}
