\name{mcmc_sampler}
\alias{mcmc_sampler}
\alias{mcmc_block}
\title{Choose a sampler}
\description{
\code{mcmc_sampler} gives a method and its settings. \code{mcmc_block} names unknowns that Gibbs sampling updates
together. The server refuses a setting that the method would ignore.
}
\usage{
mcmc_sampler(method = "auto", proposal = NULL, form = "auto", centre = NULL,
  matrix = NULL, envelope_constant = NULL, log_envelope_constant = NULL,
  transform = FALSE, tune = FALSE, target_acceptance = NULL,
  slice_width = NULL, max_tree_depth = NULL, metric = "auto")

mcmc_block(values, sampler = "auto")
}
\arguments{
\item{method}{\code{"auto"}, \code{"direct"}, \code{"rejection"}, \code{"metropolis"}, \code{"metropolis-hastings"},
  \code{"random-walk"}, \code{"independence"}, \code{"gibbs"}, \code{"slice"} or \code{"nuts"}.}
\item{proposal}{The distribution of increments or candidates, or the envelope, such as \code{"normal(0, 0.5)"}. A
  univariate one applies to each coordinate. By default one is built for the target.}
\item{form}{How a draw from the proposal becomes a candidate: \code{"increments"}, \code{"independent"},
  \code{"autoregressive"} or \code{"accept-reject"}.}
\item{centre, matrix}{The fixed point and the coefficient of an autoregressive proposal. One number serves for either.}
\item{envelope_constant, log_envelope_constant}{The constant by which the proposal is multiplied to make the
  envelope, or its logarithm.}
\item{transform}{Whether the proposal acts on the unconstrained scale.}
\item{tune}{Whether warm-up may rescale the proposal's increments.}
\item{target_acceptance}{The acceptance rate that tuning aims at.}
\item{slice_width}{The width of the slice sampler's interval. By default it is tuned.}
\item{max_tree_depth}{Bounds a NUTS trajectory at 2 to this power steps.}
\item{metric}{The form of the NUTS metric: \code{"diagonal"}, \code{"dense"} or \code{"low-rank"}.}
\item{values}{The unknowns, such as \code{c("a", "b[2]")}.}
\item{sampler}{The block's method or \code{mcmc_sampler}. The default is an exact draw, where there is one.}
}
\value{A value for \code{\link{mcmc_sample}}'s \code{sampler}, or an element of its \code{blocks}.}
\examples{
walk <- mcmc_sampler("metropolis", proposal = "normal(0, 2)")
mcmc_sample("normal(0, 1)", sampler = walk, ess = 1000, seed = 1)$acceptance_rate

mcmc_sample("model { a ~ dnorm(0, 1); b ~ dnorm(a, 1); y ~ dnorm(b, 1) }",
  data = list(y = 3), ess = 1000, seed = 1,
  sampler = "gibbs", blocks = list("a", mcmc_block("b", walk)))
}
