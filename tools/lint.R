# Runs lintr, with the repository's settings, on the files named. Fails if it finds anything.
options(lintr.linter_file = normalizePath(".lintr"))
library(testthat) # whose functions the tests call
found <- unlist(lapply(commandArgs(TRUE), lintr::lint), recursive = FALSE)
for (lint in found) print(lint)
quit(status = length(found) > 0)
