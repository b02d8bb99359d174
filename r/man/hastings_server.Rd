\name{hastings_server}
\alias{hastings_server}
\alias{print.hastings_server}
\title{Name a running server}
\description{
Says where a server is, and how to prove who is calling. Pass the result as \code{server}, or make it the option
\code{hastings.server}. Nothing is sent until then.
}
\usage{
hastings_server(address, token = NULL, tls = NULL, ca = NULL,
  certificate = NULL, key = NULL)
}
\arguments{
\item{address}{\code{"HOST:PORT"}.}
\item{token}{A bearer token, or \code{""} for none. The default is in the file \env{HASTINGS_TOKEN_FILE}, or else
  is \env{HASTINGS_TOKEN}. Without TLS, it is sent only to a loopback address.}
\item{tls}{Whether to use TLS. The default is to do so if there is any file below, or \env{HASTINGS_TLS} is 1.}
\item{ca}{A PEM file of the authorities to trust instead of the system's. The default is \env{HASTINGS_TLS_CA}.}
\item{certificate, key}{PEM files of a client certificate and its key. The defaults are \env{HASTINGS_TLS_CERT} and
  \env{HASTINGS_TLS_KEY}.}
}
\section{The private server}{
With no server named, the package starts \command{hastings-server} from the \env{PATH} and reuses it for the session.
It listens on loopback, admits only a token that it gives to R, and ends when R does, even if R is killed. Set its
limits in the environment before the first call, as \env{HASTINGS_SERVER_MAX_CHAINS} sets \option{--max-chains}.
}
\value{A \code{hastings_server}.}
\examples{
hastings_server("sampler.example.org:443", tls = TRUE, token = "a-token-from-the-operator")
}
