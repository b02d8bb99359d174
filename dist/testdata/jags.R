# Writes jags.txt, in the form that reference.py describes, for the two families
# whose parameters follow JAGS. Run it in this folder.
suppressMessages(library(rjags))

rows <- function(family, suffix, params) {
  p <- c(0.013, 0.31, 0.52, 0.93)
  args <- paste(params, collapse = ", ")
  model <- sprintf("model { for (i in 1:4) {
    x[i] <- q%1$s(p[i], %2$s)
    density[i] <- d%1$s(x[i], %2$s)
    cdf[i] <- p%1$s(x[i], %2$s)
  } }", suffix, args)
  s <- jags.model(textConnection(model), list(p = p), quiet = TRUE)
  s <- lapply(jags.samples(s, c("x", "density", "cdf"), 1, progress.bar = "none"), as.vector)
  c(
    sprintf("%s(%s)", family, args),
    sprintf("\t%.17g %.14g %.14g %.14g %g", s$x, log(s$density), log(s$cdf), log1p(-s$cdf), p)
  )
}

writeLines(c(
  rows("hypergeometric", "hyper", c(20, 35, 18, 1)),
  rows("hypergeometric", "hyper", c(40, 15, 30, 0.4)),
  rows("hypergeometric", "hyper", c(300, 500, 200, 3)),
  rows("generalised_gamma", "gen.gamma", c(2.5, 0.4, 1.7)),
  rows("generalised_gamma", "gen.gamma", c(0.6, 3, 0.5))
), "jags.txt")
