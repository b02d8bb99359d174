library(testthat)
library(hastings)

test_check("hastings")
