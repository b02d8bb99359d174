N <-
3
y <-
c(1.5, NA, -2e-300, Inf, 0.1)
steps <-
6:1
named <-
structure(c(1., 2.), names = c("a", "b"))
flags <-
c(TRUE, NA, FALSE)
none <-
integer(0)
group <-
structure(c(1, 2, NA, 1), levels = c("low", "high"), class = "factor")
words <-
c("pear", "Plum", NA, "apple")
M <-
structure(c(11., 21., 12., 22., 13., 23.), dim = 2:3, dimnames = list(
    NULL, c("p", "q", "r")))
A <-
structure(c(111, 211, 121, 221, 131, 231, 112, 212, 122, 222, 
132, 232), dim = c(2, 3, 2))
