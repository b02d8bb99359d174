# Writes the same values in each of R's ways. Run it in this folder: Rscript write.R
N <- 3L
y <- c(1.5, NA, -2e-300, Inf, 0.1)
steps <- 6:1
named <- c(a = 1, b = 2)
flags <- c(TRUE, NA, FALSE)
none <- integer(0)
group <- factor(c("low", "high", NA, "low"), levels = c("low", "high"))
words <- c("pear", "Plum", NA, "apple")

# Each element spells its own indices, so a wrong order cannot pass.
M <- outer(10 * 1:2, 1:3, "+")
dimnames(M) <- list(NULL, c("p", "q", "r"))
A <- outer(outer(100L * 1:2, 10L * 1:3, "+"), 1:2, "+")

variables <- c("N", "y", "steps", "named", "flags", "none", "group", "words", "M", "A")
data <- mget(variables)
dump(variables, "dump.R")
dump(variables, "dump-exact.R", control = "exact")
dump(variables, "dump-s.R", control = c("S_compatible", "showAttributes", "digits17"))
dump("data", "dump-list.R")
dput(data, "dput.txt", control = c("all", "digits17"))
dput(data.frame(x = c(0.5, 2), g = factor(c("b", "a"))), "frame.txt")
write.csv(data.frame(x = c(0.5, 2), g = c("b", "a")), "frame.csv")
write.csv2(data.frame(x = c(0.5, 2), g = c("b", "a")), "frame2.csv")
