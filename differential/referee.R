# Judges a claimed linear predictor with R's model matrix, R's densities and a general optimiser.

referee <- function(call, claim, fit) {
  model <- model_of(call, claim)
  basis <- basis_of(model$x, 1e-7)
  if (ncol(basis) < claim$rank) basis <- basis_of(model$x, 1e-10)
  fixed <- claim$eta - model$offset
  start <- drop(crossprod(basis, fixed))
  size <- max(abs(claim$eta), abs(model$offset), if (all(model$y == 0)) 1 else 1e-300)
  found <- list(
    rank = ncol(basis),
    off_span = max(abs(fixed - basis %*% start)) / size,
    claimed = model$loss(claim$eta, claim$theta),
    best = lowest_loss(model, basis, claim$eta, claim$theta),
    no_null = as.numeric(!"(Intercept)" %in% colnames(model$x) && !model$valid(model$offset)),
    edge = min(outer(claim$eta, model$ends[is.finite(model$ends)], \(a, b) abs(a - b)), Inf) / size
  )
  if (found$edge < 1e-3) found$best <- min(found$best, lowest_inside(model, basis, claim$eta, claim$theta))
  if (inherits(fit, "glm")) {
    found$r <- model$loss(fit$linear.predictors[fit$prior.weights > 0], fit$theta)
  }
  if (any(model$pull != 0)) found <- c(found, list(pull = model$pull, basis = basis))
  found
}

model_of <- function(call, claim) {
  family <- if (is.null(call$family)) gaussian() else eval(call$family)
  if (is.function(family)) family <- family()
  if (!is.null(claim$theta)) family <- poisson(if (is.null(call$link)) "log" else deparse(call$link))
  frame_call <- call[c(TRUE, TRUE, names(call)[-(1:2)] %in% c("data", "subset", "weights", "offset"))]
  frame_call[[1]] <- quote(model.frame)
  frame_call$drop.unused.levels <- TRUE
  frame <- eval(frame_call, globalenv())
  y <- model.response(frame)
  w <- if (is.null(model.weights(frame))) rep(1, nrow(frame)) else model.weights(frame)
  if (is.factor(y)) y <- y != levels(y)[1]
  if (is.matrix(y)) {
    w <- w * rowSums(y)
    y <- y[, 1] / rowSums(y)
  }
  offset <- if (is.null(model.offset(frame))) 0 * w else model.offset(frame)
  used <- w > 0
  x <- model.matrix(terms(frame), frame)[used, , drop = FALSE]
  y <- as.numeric(y)[used]
  w <- w[used]
  if (family$link == "mu^0") family$link <- "log"
  binomial <- grepl("binomial", family$family)
  signed <- family$family == "gaussian"
  # A zero or a one pulls eta to infinity, unless the link reaches it at a finite end.
  ends <- switch(family$link,
    log = c(-Inf, if (binomial) 0 else Inf),
    identity = , inverse = if (signed) c(-Inf, Inf) else c(0, Inf),
    if (binomial) c(-Inf, Inf) else c(0, Inf)
  )
  pull <- (!signed) * ((binomial & y == 1 & ends[2] == Inf) - (y == 0 & ends[1] == -Inf))
  loss <- function(eta, theta = NULL) {
    if (anyNA(eta) || any(eta < ends[1] | eta > ends[2])) return(Inf)
    if (binomial && family$link %in% c("logit", "probit", "cloglog")) return(tail_deviance(family$link, eta, y, w))
    mu <- if (family$link == "log") pmax(exp(eta), 1e-300) else family$linkinv(eta)
    rows <- if (is.null(theta)) family$dev.resids(y, mu, w) else -2 * w * dnbinom(y, theta, mu = mu, log = TRUE)
    if (is.finite(sum(rows))) sum(rows) else Inf
  }
  slope <- function(eta, theta = NULL) {
    mu <- family$linkinv(eta)
    variance <- if (is.null(theta)) family$variance(mu) else mu + mu^2 / theta
    2 * w * (mu - y) * family$mu.eta(eta) / variance
  }
  valid <- function(eta) all(eta > ends[1] & eta < ends[2] & is.finite(family$linkinv(eta)))
  list(valid = valid, slope = slope, y = y, x = x, offset = offset[used], ends = ends, pull = pull, loss = loss)
}

# R's links round probabilities off near 0 and 1, so this works with their logs.
tail_deviance <- function(link, eta, y, w) {
  logs <- switch(link,
    logit = plogis(cbind(eta, -eta), log.p = TRUE),
    probit = pnorm(cbind(eta, -eta), log.p = TRUE),
    cloglog = cbind(ifelse(eta < -30, eta, log(-expm1(-exp(eta)))), -exp(eta))
  )
  shares <- cbind(y, 1 - y)
  2 * sum((w * shares * (log(shares) - logs))[shares > 0])
}

# Orthonormal columns with the span of x. Centring keeps a column that has a huge offset.
basis_of <- function(x, tol) {
  if ("(Intercept)" %in% colnames(x)) {
    varies <- apply(x, 2, \(column) diff(range(column)) > 1e-13 * max(abs(column)))
    x <- cbind(1, scale(x[, varies, drop = FALSE], scale = FALSE))
  }
  factored <- qr(x, tol = tol)
  qr.Q(factored)[, seq_len(factored$rank), drop = FALSE]
}

lowest_loss <- function(model, basis, eta, theta) {
  claimed <- model$loss(eta, theta)
  moving <- seq_len(ncol(basis))
  if (!length(moving) || !is.finite(claimed) || claimed == 0) return(claimed)
  size <- median(abs(eta))
  moved <- function(u) {
    tried <- if (!is.null(theta)) theta * exp(u[length(u)])
    model$loss(eta + size * drop(basis %*% u[moving]), tried) / abs(claimed)
  }
  best <- nlminb(numeric(ncol(basis) + length(theta)), moved, control = list(iter.max = 40))
  best$objective * abs(claimed)
}

# Near an end of eta's range, step inside and let constrOptim's barrier find the way back.
lowest_inside <- function(model, basis, eta, theta) {
  way <- if (is.finite(model$ends[1])) 1 else -1
  size <- max(abs(eta))
  inside <- eta + way * size / 20 * drop(basis %*% colSums(basis))
  claimed <- model$loss(eta, theta)
  at <- function(u) inside + size * drop(basis %*% u)
  tryCatch(
    claimed * constrOptim(
      numeric(ncol(basis)), \(u) model$loss(at(u), theta) / claimed,
      \(u) size * drop(crossprod(basis, model$slope(at(u), theta))) / claimed,
      way * basis, -way * inside / size
    )$value,
    error = \(e) Inf
  )
}

# 1 for each new row that lies in the row space of the model matrix.
estimable <- function(fit, new) {
  right <- delete.response(terms(fit))
  padded <- rbind(d[rownames(model.frame(fit)), names(new)], new) # relevel needs every level
  frame <- model.frame(right, padded, na.action = na.pass, xlev = fit$xlevels)
  rows <- tail(model.matrix(right, frame, contrasts.arg = fit$contrasts), nrow(new))
  x <- model.matrix(fit)
  sizes <- apply(abs(x), 2, max)
  sizes[sizes == 0] <- pmax(apply(abs(rows), 2, max), 1e-300)[sizes == 0]
  rows <- t(rows) / sizes
  span <- svd(t(x) / sizes)$u[, seq_len(fit$rank), drop = FALSE]
  as.numeric(colSums((rows - span %*% crossprod(span, rows))^2) < 1e-14 * colSums(rows^2) + 1e-300)
}

# 1 if the columns of one model lie in the span of the other's.
nested <- function(small, fit) {
  first <- model.matrix(small)
  second <- model.matrix(fit)
  if (nrow(first) == nrow(second)) as.numeric(qr(cbind(first, second))$rank == max(small$rank, fit$rank))
}
