\name{mcmc_sample}
\alias{mcmc_sample}
\alias{hastings}
\alias{hastings-package}
\title{Sample a model or a distribution}
\description{
Sends a BUGS or JAGS model and its data to a Hastings server, and collects the draws. One call does the
work of \code{jags.model}, \code{update} and \code{coda.samples} in rjags.
}
\usage{
mcmc_sample(model, data = list(), monitor = NULL, inits = NULL, chains = NULL,
  draws = NULL, ess = NULL, warmup = NULL, thin = 1, seed = NULL, ...,
  sampler = "auto", blocks = NULL, random_scan = FALSE, without = NULL,
  ess_of = NULL, time_budget = NULL, open_ended = FALSE,
  summarise = NULL, estimate = NULL, quantiles = NULL, marginal = NULL,
  marginal_grid = NULL, log_likelihood = FALSE, predictive = "none",
  criteria = FALSE, trace = FALSE, callback = NULL, keep = TRUE,
  progress = interactive(), server = getOption("hastings.server"))
}
\arguments{
\item{model}{A model's text, path or connection; the name of a catalogue entry; or a family, such as
  \code{"gamma(shape=3, rate=1)"}, whose variable is \code{x}. See \code{\link{mcmc_targets}}.}
\item{data}{A named list, a data frame, or an environment in which to find the model's names. Each element is a
  vector, matrix, array or data frame of numbers, logical values or factors. A factor gives its codes, from 1.
  \code{NA} marks a missing value. Of an element that the model does not name, no value is sent to the server.}
\item{monitor}{The values to keep, such as \code{c("a", "b[2]", "d[2:4,]")}. The default is the unknowns, less
  large discrete arrays, or a catalogue entry's choice.}
\item{inits}{Start values: a named list for all chains, a list of those with one for each, or a function that gives
  one and may take an argument \code{chain}. Values that are left out or \code{NA} are found.}
\item{chains}{The number of chains. The default is 4, or the number of lists in \code{inits}.}
\item{draws}{The draws to keep in each chain, after warm-up and thinning. The default is 1,000. With \code{ess}, it
  is the cap.}
\item{ess}{Runs until each monitored value has this bulk effective sample size, a tail one of this or 400,
  whichever is less, and R-hat of at most 1.01.}
\item{warmup}{The number of warm-up steps. By default they last as long as needed.}
\item{thin}{Keeps the last of every so many steps.}
\item{seed}{A whole number that fixes the draws. The default comes from R's generator, so \code{set.seed} works too.
  Only \code{set.seed} fixes what an \code{inits} function draws.}
\item{...}{Must be empty. The arguments after it must be named in full.}
\item{sampler}{The name of a method, or a \code{\link{mcmc_sampler}}.}
\item{blocks}{For Gibbs sampling, a list of character vectors or of \code{\link{mcmc_block}}s.}
\item{random_scan}{Whether Gibbs sampling picks its blocks at random.}
\item{without}{The rewrites of a model that must not be used. \code{\link{mcmc_targets}} lists them.}
\item{ess_of}{Applies \code{ess} only to these values, variables or estimates.}
\item{time_budget}{Stops after this many seconds, warm-up included, if nothing has sooner.}
\item{open_ended}{Whether to run until an interrupt, or until \code{callback} says stop.}
\item{summarise}{Values to summarise without sending their draws.}
\item{estimate}{Expressions in the model language to summarise, such as \code{"beta[1] > 0"}.}
\item{quantiles}{The probabilities of the summary's quantiles. The default is 0.05, 0.5 and 0.95.}
\item{marginal}{Values whose marginal density to estimate, by averaging full conditionals.}
\item{marginal_grid}{The points at which to do so. By default they span the draws.}
\item{log_likelihood}{Whether to keep the log likelihood of each observation.}
\item{predictive}{\code{"posterior"} keeps a replicate of each observation. So does \code{"prior"}, with which the
  whole run ignores the observations.}
\item{criteria}{Whether to give DIC and WAIC.}
\item{trace}{Whether to keep how each step went.}
\item{callback}{A function that is called with each batch of draws: a list of its \code{chain}, its
  \code{iterations}, and a matrix \code{draws} with a named column for each value. Returning \code{FALSE} stops
  the run.}
\item{keep}{Whether to hold the draws. \code{FALSE} leaves them to \code{callback}.}
\item{progress}{Whether to show a line of progress.}
\item{server}{An address \code{"HOST:PORT"}, a \code{\link{hastings_server}}, or \code{NULL} for a private server.}
}
\section{Interrupts and broken streams}{
An interrupt stops the chains, and the call returns the draws that all of them have, with their summary. One that
comes before any draw is an ordinary interrupt.

If the stream breaks, the run goes on from its checkpoints, with no draw lost or repeated. After
\code{getOption("hastings.patience", 60)} seconds with nothing new, the call returns the draws so far with a warning.

In both cases \code{\link{mcmc_extend}} finishes the run.
}
\section{Errors and warnings}{
An error has class \code{hastings_error}, and a gRPC status as its \code{code}, such as \code{"INVALID_ARGUMENT"}.
A fault in a model quotes its line.

A warning has class \code{hastings_warning}, a \code{kind} such as \code{"high-rhat"}, and \code{grave}, which is
\code{TRUE} if the draws are not to be trusted.
}
\value{A \code{\link{hastings_fit}}.}
\examples{
model <- "model {
  a ~ dnorm(0, 1e-4)
  b ~ dnorm(0, 1e-4)
  sigma ~ dunif(0, 100)
  for (i in 1:length(dist)) {
    dist[i] ~ dnorm(a + b * speed[i], 1 / sigma^2)
  }
}"
fit <- mcmc_sample(model, data = cars, ess = 1000, estimate = "b > 4", seed = 1)
fit
plot(as.matrix(fit)[, c("a", "b")])

mcmc_sample("gamma(shape=3, rate=1, upper=9)", seed = 1)
}
