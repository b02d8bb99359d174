\name{mcmc_extend}
\alias{mcmc_extend}
\title{Take a run further}
\description{
Goes on from the end of a fit's chains, with no new warm-up. On the same build of the server and kind of processor,
the draws are those that one longer run would have given. Given no rule for stopping, it finishes a run that was
interrupted, or whose stream broke.
}
\usage{
mcmc_extend(fit, draws = NULL, ess = NULL, ess_of = NULL, time_budget = NULL,
  open_ended = FALSE, callback = NULL, progress = interactive(),
  server = getOption("hastings.server"))
}
\arguments{
\item{fit}{A \code{\link{hastings_fit}}, from this session or another.}
\item{draws}{How many more draws to keep in each chain. With \code{ess}, it is the cap on them. If the run
  was cut short, all chains go at least as far as the one that had got furthest.}
\item{ess}{The effective sample size wanted of the old and new draws together.}
\item{ess_of, time_budget, open_ended, callback, progress}{As for \code{\link{mcmc_sample}}. The callback sees only
  new draws.}
\item{server}{As for \code{\link{mcmc_sample}}. A fit does not remember its server.}
}
\value{A new fit, whose draws and summary cover the whole run.}
\examples{
fit <- mcmc_sample("gamma(shape=3, rate=1)", draws = 500, seed = 1)
fit <- mcmc_extend(fit, draws = 500)
mcmc_extend(fit, ess = 10000)
}
