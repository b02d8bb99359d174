# Runs chains of JAGS on request, for peers.py:
#
#   Rscript jags.R MODEL DATA INITS glm|base WARMUP MONITOR...
#
# Each line of input is "SEED DRAWS FILE". The draws go to the file as doubles,
# and the reply is the seconds of warm-up and of sampling, then the names.
suppressMessages(library(rjags))
args <- commandArgs(TRUE)
warmup <- as.integer(args[5])
monitors <- args[-(1:5)]
if (args[4] == "glm") load.module("glm", quiet = TRUE)
if ("deviance" %in% monitors) load.module("dic", quiet = TRUE)

read_values <- function(path) {
  if (path == "") {
    list()
  } else if (endsWith(path, ".json")) {
    jsonlite::fromJSON(path)
  } else {
    rjags::read.jagsdata(path)
  }
}
data <- read_values(args[2])
inits <- read_values(args[3])

new_chain <- function(seed) {
  inits[c(".RNG.name", ".RNG.seed")] <- list("base::Mersenne-Twister", seed)
  inits$.RNG.state <- NULL
  suppressWarnings(
    rjags::jags.model(args[1], data, inits, n.adapt = 0, quiet = TRUE)
  )
}

seconds <- function(work) {
  start <- Sys.time()
  force(work)
  as.numeric(Sys.time() - start, units = "secs")
}

# The first chain is compiled ahead, so that its time limit leaves that out.
chain <- new_chain(1)
cat("ready\n")
requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  request <- strsplit(line, " ")[[1]]
  if (request[1] != "1" || chain$iter() > 0) {
    chain <- new_chain(as.integer(request[1]))
  }
  warming <- seconds({
    adapt(chain, warmup / 2, end.adaptation = TRUE, progress.bar = "none")
    update(chain, warmup - chain$iter(), progress.bar = "none")
  })
  count <- as.integer(request[2])
  sampling <- seconds(
    draws <- coda.samples(chain, monitors, count, progress.bar = "none")
  )
  writeBin(as.vector(as.matrix(draws)), request[3])
  cat(warming, sampling, coda::varnames(draws), "\n")
}
