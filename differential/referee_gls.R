# Judges a gls fit by nlme's own likelihood, with the covariance parameters fixed at those claimed.

referee_gls <- function(call, claim, fit) {
  if (length(claim$correlation)) {
    structure <- match.call(match.fun(call$correlation[[1]]), call$correlation)
    structure$value <- claim$correlation
    structure$fixed <- TRUE
    call$correlation <- structure
  }
  if (length(claim$variance)) {
    call$weights <- held(call$weights, setNames(claim$variance, claim$labels))
  }
  held_fit <- eval(call, globalenv())
  list(
    rank = length(coef(held_fit)),
    off_span = max(abs(na.omit(fitted(held_fit)) - claim$eta)) / max(abs(claim$eta), sigma(held_fit)),
    claimed = -2 * as.numeric(logLik(held_fit)),
    r = if (is.null(fit)) Inf else -2 * as.numeric(logLik(fit))
  )
}

held <- function(variance, values) {
  if (variance[[1]] == "varComb") {
    for (part in 1:2) {
      own <- values[startsWith(names(values), LETTERS[part])]
      variance[[part + 1]] <- held(variance[[part + 1]], setNames(own, substring(names(own), 3)))
    }
  } else if (length(values)) {
    if (variance[[1]] == "varIdent") values <- values[-1]
    variance$fixed <- if (names(values)[1] %in% c("power", "expon")) unname(values) else values
  }
  variance
}
