library(hastings)
library(testthat)

test_check("hastings")
