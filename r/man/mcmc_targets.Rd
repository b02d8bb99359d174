\name{mcmc_targets}
\alias{mcmc_targets}
\title{List what a server offers}
\description{Lists what \code{\link{mcmc_sample}} can sample by name.}
\usage{
mcmc_targets(server = getOption("hastings.server"))
}
\arguments{
\item{server}{As for \code{\link{mcmc_sample}}.}
}
\value{
A list of two data frames, \code{catalogue} and \code{families}, and the names of the \code{rewrites} that
\code{without} takes.
}
\examples{
mcmc_targets()$catalogue[c("name", "parameters", "data")]
mcmc_sample("conversion", list(trials = c(1000, 1000), successes = c(100, 124)), seed = 1)
}
