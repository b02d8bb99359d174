\name{hastings_fit}
\alias{hastings_fit}
\alias{mcmc_array}
\alias{print.hastings_fit}
\alias{plot.hastings_fit}
\alias{window.hastings_fit}
\alias{summary.hastings_fit}
\alias{as.array.hastings_fit}
\alias{as.matrix.hastings_fit}
\alias{as.data.frame.hastings_fit}
\title{The draws and summary of a run}
\description{
What \code{\link{mcmc_sample}} returns. Functions of posterior and bayesplot take it as it is.
\code{coda::as.mcmc.list} gives what rjags would have, and \code{coda::as.mcmc} puts the chains end to end.
\code{plot}, \code{window} and \code{coda::HPDinterval} are coda's, and need it.
It can be saved, and holds the model and the data but no address or token.
}
\usage{
mcmc_array(fit, variable)

\method{print}{hastings_fit}(x, rows = 30, ...)
\method{summary}{hastings_fit}(object, ...)
\method{as.array}{hastings_fit}(x, ...)
\method{as.matrix}{hastings_fit}(x, ...)
\method{as.data.frame}{hastings_fit}(x, ...)
}
\arguments{
\item{fit, x, object}{A fit.}
\item{variable}{The name of a variable, such as \code{"beta"}, \code{"log_lik.y"} or \code{"rep.y"}.}
\item{rows}{The most values to print.}
\item{...}{Ignored.}
}
\value{
\code{mcmc_array} gives an array of iterations by chains by the variable's own dimensions, with \code{NA} for elements
that were not monitored. \code{summary} and \code{as.array} give the elements \code{summary} and \code{draws}.
\code{as.matrix} and \code{as.data.frame} give a row for each draw, chain after chain.

A fit is a list. What was not asked for is \code{NULL}.
\item{draws}{The monitored values, as an array of iterations by chains by values. Each variable's elements are in
  R's order, with the first index running fastest.}
\item{log_lik, predictive, trace}{Arrays of the same form. \code{loo::loo} takes the first.}
\item{summary, estimates}{The server's statistics, as data frames whose columns are named as in posterior.}
\item{marginals}{A data frame for each marginal density: its \code{grid}, \code{density} and \code{mcse}, and the
  \code{lower} and \code{upper} edges of a 95\% band.}
\item{criteria}{DIC and WAIC, with their penalties.}
\item{trustworthy, warnings}{The verdict, and a data frame of what is wrong.}
\item{reason}{Why the run ended: \code{"draws"}, \code{"ess"}, \code{"cap"}, \code{"gave-up"}, \code{"time"},
  \code{"cancelled"} or \code{"broken"}.}
\item{acceptance_rate, status, divergent}{The mean probability of acceptance, a row on how each chain went, and the
  chain and iteration of each draw that NUTS reached by a divergent trajectory.}
\item{rejection}{What accept-reject sampling learnt of its envelope and of the normalising constant.}
\item{plan, notes}{The way of sampling, and what warm-up chose, in words.}
\item{seed, chains, dims}{The seed, the number of chains, and the dimensions of every variable.}
}
\examples{
fit <- mcmc_sample("model {
  for (i in 1:2) { for (j in 1:3) { a[i, j] ~ dnorm(10 * i + j, 1) } }
}", seed = 1)
summary(fit)
colMeans(mcmc_array(fit, "a"), dims = 2)

if (requireNamespace("posterior", quietly = TRUE)) posterior::as_draws_rvars(fit)
if (requireNamespace("coda", quietly = TRUE)) coda::HPDinterval(coda::as.mcmc(fit))
}
