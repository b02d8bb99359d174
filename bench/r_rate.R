# Compares the values a second that the R and Go clients gather from one server.
# From the repository's root, after .ci/r:
#
#   R_LIBS=.tools/r Rscript bench/r_rate.R

values <- 4e7
repeats <- 5

go_rate <- function(address, target, draws) {
  printed <- processx::run("bin/collect", c(address, target, sprintf("%.0f", draws)))$stdout
  figures <- scan(text = printed, quiet = TRUE)
  figures[1] / figures[2]
}

r_rate <- function(address, target, draws) {
  seconds <- system.time(fit <- hastings::mcmc_sample(target, draws = draws, server = address))[["elapsed"]]
  length(fit$draws) / seconds
}

compare <- function(width, address) {
  target <- toString(rep("uniform(0, 1)", width))
  if (width > 1) target <- sprintf("product(%s)", target)
  draws <- values / 4 / width
  rates <- replicate(repeats, c(go_rate(address, target, draws), r_rate(address, target, draws))) / 1e6
  rates <- apply(rates, 1, median)
  cat(sprintf("%13d %9.1f %8.1f %6.2f\n", width, rates[1], rates[2], rates[2] / rates[1]))
}

invisible(processx::run("go", c("build", "-tags=grpcnotrace", "-o", "bin/collect", "./bench/collect")))
server <- processx::process$new("bin/hastings-server", c("--listen", "127.0.0.1:0"), stderr = "|")
invisible(server$poll_io(10000))
address <- sub(".*address=(\\S+).*", "\\1", server$read_error_lines(1))
cat("values a draw  Go (M/s)  R (M/s)  ratio\n")
for (width in c(1, 10, 100)) compare(width, address)
invisible(server$kill())
