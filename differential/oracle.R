# Fits each case and writes what R makes of it, as texts under "@@ key" headings.
suppressPackageStartupMessages({
  library(splines)
  library(MASS)
  library(nlme)
  library(statmod)
})
options(useFancyQuotes = FALSE, width = 80)
if (!nzchar(Sys.setlocale("LC_COLLATE", "C.UTF-8"))) stop("R needs the locale C.UTF-8.")
icuSetCollate(locale = "en_US")
source("referee.R")
source("referee_gls.R")

emit <- function(key, value) {
  if (is.numeric(value)) value <- paste(sprintf("%.17g", as.double(value)), collapse = " ")
  if (length(value)) writeLines(c(paste("@@", key), value))
}

attempt <- function(key, action) {
  said <- NULL
  value <- withCallingHandlers(
    tryCatch(action, error = function(e) {
      emit(paste0(key, ".error"), conditionMessage(e))
      NULL
    }),
    warning = function(w) {
      said <<- union(said, conditionMessage(w))
      invokeRestart("muffleWarning")
    }
  )
  emit(paste0(key, ".warnings"), said)
  value
}

note <- function(key, action) emit(key, attempt(key, action))
shown <- function(value) capture.output(print(value))

# predict.gls, and relevel, fail unless the new rows have every level. Rows of the fit supply them.
predict_new <- function(fit, new) {
  used <- d[names(na.omit(fitted(fit))), ]
  rows <- rbind(used[names(new)], new)
  tail(as.numeric(predict(fit, if (inherits(fit, "gls")) droplevels(rows) else rows)), nrow(new))
}

fit_model <- function(prefix, call, claim) {
  fit <- attempt(paste0(prefix, "fit"), eval(call, globalenv()))
  key <- function(name) paste0(prefix, name)
  if (!is.null(fit)) {
    note(key("coef"), coef(fit))
    note(key("loglik"), as.numeric(logLik(fit)))
    note(key("deviance"), fit$deviance)
    note(key("null_deviance"), fit$null.deviance)
    note(key("theta"), fit$theta)
    note(key("rank"), sum(!is.na(coef(fit))))
  }
  findings <- attempt(key("referee"), if (length(claim$eta)) {
    (if (call[[1]] == "gls") referee_gls else referee)(call, claim, fit)
  })
  for (name in names(findings)) emit(key(paste0("referee.", name)), findings[[name]])
  fit
}

record <- function(prefix, new, call, smaller_call, test, claim, smaller_claim) {
  key <- function(name) paste0(prefix, name)
  fit <- fit_model(prefix, call, claim)
  small <- fit_model(key("smaller."), smaller_call, smaller_claim)
  if (is.null(fit)) return()
  note(key("print"), shown(fit))
  note(key("summary"), shown(summary(fit)))
  note(key("anova"), shown(if (is.null(test)) anova(fit) else anova(fit, test = test)))
  note(key("se"), unname(sqrt(diag(vcov(fit)))[names(coef(fit))]))
  note(key("predict"), predict_new(fit, new))
  if (inherits(fit, "glm")) note(key("stages"), anova(fit)[["Resid. Dev"]])
  if (inherits(fit, "lm")) note(key("estimable"), estimable(fit, new))
  if (is.null(small)) return()
  if (inherits(fit, "lm")) note(key("nested"), nested(small, fit))
  note(key("pair"), shown(if (is.null(test)) anova(small, fit) else anova(small, fit, test = test)))
  if (inherits(fit, "gls") && fit$method == "REML") {
    note(key("by_ml.pair"), {
      small <- update(small, method = "ML")
      fit <- update(fit, method = "ML")
      emit(key("by_ml.loglik"), c(logLik(small), logLik(fit)))
      shown(anova(small, fit))
    })
  }
}

# The same call, with a series indexed by position told where each of its rows was in the data.
with_gaps <- function(call) {
  form <- deparse(call$correlation$form)
  if (!grepl("corAR", deparse(call$correlation[[1]])) || !form %in% c("NULL", "~1 | id")) return(call)
  d$place <<- ave(seq_len(nrow(d)), d$id * (form != "NULL"), FUN = seq_along)
  call$correlation$form <- if (form == "NULL") quote(~place) else quote(~ place | id)
  call
}

run_case <- function(data, new, call, smaller_call, test, claim, smaller_claim) {
  writeLines("@@ case")
  d <<- data
  record("", new, call, smaller_call, test, claim, smaller_claim)
  if (!identical(with_gaps(call), call)) {
    record("gaps.", new, with_gaps(call), with_gaps(smaller_call), test, claim, smaller_claim)
  }
  if (identical(call$weights, quote(k)) && any(d$k == 0)) {
    # Once more without the rows of zero weight, whose transforms still see them.
    without <- function(call) {
      kept <- if (is.null(call$subset)) TRUE else eval(call$subset, d)
      if (is.numeric(kept)) kept <- seq_len(nrow(d)) %in% seq_len(nrow(d))[kept]
      d$kept <<- kept & d$k > 0
      call$subset <- quote(kept)
      call
    }
    record("positive.", new, without(call), without(smaller_call), test, claim, smaller_claim)
  }
}

for (line in readLines(commandArgs(TRUE))) eval(str2lang(line))
