data <-
list(N = 3L, y = c(1.5, NA, -2.0000000000000001e-300, Inf, 0.10000000000000001
), steps = 6:1, named = c(a = 1, b = 2), flags = c(TRUE, NA, 
FALSE), none = integer(0), group = structure(c(1L, 2L, NA, 1L
), levels = c("low", "high"), class = "factor"), words = c("pear", 
"Plum", NA, "apple"), M = structure(c(11, 21, 12, 22, 13, 23), dim = 2:3, dimnames = list(
    NULL, c("p", "q", "r"))), A = structure(c(111L, 211L, 121L, 
221L, 131L, 231L, 112L, 212L, 122L, 222L, 132L, 232L), dim = c(2L, 
3L, 2L)))
