# Times R code in a process of its own: Rscript worker.R FOLDER. See worker.py.
folder <- commandArgs(trailingOnly = TRUE)[1]
options(warn = -1)

index <- read.delim(file.path(folder, "index.tsv"), header = FALSE)
d <- as.data.frame(setNames(Map(function(name, levels, text) {
  path <- file.path(folder, name)
  values <- readBin(path, "double", file.size(path) / 8)
  if (levels == 0) return(values)
  labels <- sprintf("L%04d", values)
  if (text) labels else factor(labels)
}, index$V1, index$V2, index$V3), index$V1))

memory <- function(field) {
  if (!file.exists("/proc/self/status")) return(NaN)
  1024 * as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE)))
}
reset_peak <- function() {
  gc()
  if (file.exists("/proc/self/clear_refs")) cat("5", file = "/proc/self/clear_refs")
  memory("VmRSS")
}
now <- function() as.numeric(Sys.time())

for (line in strsplit(readLines(file.path(folder, "tasks.tsv")), "\t")) {
  setup <- parse(text = line[1])
  expression <- str2lang(line[2])
  times <- c()
  began <- now()
  while (!length(times) || now() - began < 1.5 || (length(times) < 4 && now() - began < 10)) {
    sink(nullfile())
    suppressMessages(eval(setup))
    if (!length(times)) before <- reset_peak()
    start <- now()
    result <- eval(expression)
    times <- c(times, now() - start)
    sink()
    if (length(times) == 1) extra <- memory("VmHWM") - before
  }
  estimates <- if (exists("slopes")) sprintf("%.17g", slopes(result))
  cat(median(if (length(times) > 1) times[-1] else times), extra, estimates, "\n")
  flush(stdout())
}
