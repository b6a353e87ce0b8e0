add_globbed(gif giflib/*.c)
