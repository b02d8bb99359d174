N <-
3L
y <-
c(0x1.8p+0, NA, -0x1.56e1fc2f8f359p-996, Inf, 0x1.999999999999ap-4
)
steps <-
6:1
named <-
c(a = 0x1p+0, b = 0x1p+1)
flags <-
c(TRUE, NA, FALSE)
none <-
integer(0)
group <-
structure(c(1L, 2L, NA, 1L), levels = c("low", "high"), class = "factor")
words <-
c("pear", "Plum", NA, "apple")
M <-
structure(c(0x1.6p+3, 0x1.5p+4, 0x1.8p+3, 0x1.6p+4, 0x1.ap+3, 
0x1.7p+4), dim = 2:3, dimnames = list(NULL, c("p", "q", "r")))
A <-
structure(c(111L, 211L, 121L, 221L, 131L, 231L, 112L, 212L, 122L, 
222L, 132L, 232L), dim = c(2L, 3L, 2L))
