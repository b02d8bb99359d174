.onLoad <- function(libname, pkgname) {
  RProtoBuf::readProtoFiles2("hastings.proto", protoPath = system.file("proto", package = pkgname, lib.loc = libname))
  # processx reads this as it loads. Without it, mclapply() would no longer hear that its workers have ended.
  if (Sys.getenv("PROCESSX_NOTIFY_OLD_SIGCHLD") == "") Sys.setenv(PROCESSX_NOTIFY_OLD_SIGCHLD = "true")
}

.onUnload <- function(libpath) {
  if (identical(private$owner, Sys.getpid())) private$process$kill()
}
