# Writes r_regressions.json: a simulated table, and what glm, glm.nb and survreg make of it.
# Run from this folder with: Rscript ask_r_regressions.R
set.seed(2002)
numbers <- function(x) paste0("[", paste(sprintf("%.15g", x), collapse = ", "), "]")
object <- function(...) {
  parts <- list(...)
  paste0("{", paste(sprintf('"%s": %s', names(parts), parts), collapse = ", "), "}")
}

n <- 45
d <- data.frame(
  year = round(runif(n, 2000, 2020), 1), site = sample(c("bog", "fen", "moor"), n, TRUE),
  w = sample(1:3, n, TRUE), size = sample(4:20, n, TRUE)
)
eta <- 0.08 * (d$year - 2010) + 0.6 * (d$site == "fen")
d$normal <- signif(rnorm(n, eta), 5)
d$bernoulli <- rbinom(n, 1, plogis(eta))
d$binomial <- rbinom(n, d$size, plogis(eta))
d$poisson <- rpois(n, d$size * exp(eta))
d$gamma <- signif(rgamma(n, 3, 3 / exp(eta)), 5)
d$negative_binomial <- rnbinom(n, 2, mu = d$size * exp(eta))
d$time <- signif(pmin(300 * rweibull(n, 1.5), limit <- runif(n, 50, 500)), 5)
d$censored <- as.numeric(d$time == signif(limit, 5))

tight <- glm.control(epsilon = 1e-15, maxit = 200)
regression <- function(fit, extra = 0) object(
  coefficients = numbers(coef(fit)), errors = numbers(sqrt(diag(summary(fit)$cov.unscaled))),
  extra = sprintf("%.15g", extra), log_likelihood = sprintf("%.15g", logLik(fit))
)
general <- function(formula, family) glm(formula, family, d, weights = w, control = tight)
normal <- general(normal ~ year + site, gaussian)
gamma <- glm(gamma ~ year + site, Gamma("log"), d[rep(1:n, d$w), ], control = tight)
spread <- suppressWarnings(MASS::glm.nb(
  negative_binomial ~ year + site + offset(log(size)), d, weights = w, control = tight
))

lifetime <- function(dist) {
  fit <- survival::survreg(
    survival::Surv(time, 1 - censored) ~ 1, d, weights = w, dist = dist,
    control = survival::survreg.control(rel.tolerance = 1e-13)
  )
  object(
    location = sprintf("%.15g", coef(fit)), scale = sprintf("%.15g", fit$scale),
    errors = numbers(sqrt(diag(fit$var))), log_likelihood = sprintf("%.15g", fit$loglik[2])
  )
}

columns <- lapply(d, function(x) {
  if (is.numeric(x)) numbers(x) else paste0('["', paste(x, collapse = '", "'), '"]')
})
writeLines(object(
  data = do.call(object, columns),
  normal = regression(normal, sqrt(deviance(normal) / sum(d$w))),
  bernoulli = regression(general(bernoulli ~ year + site, binomial)),
  binomial = regression(general(cbind(binomial, size - binomial) ~ year + site, binomial)),
  poisson = regression(general(poisson ~ year + site + offset(log(size)), poisson)),
  gamma = regression(gamma, MASS::gamma.shape(gamma, it.lim = 50, eps.max = 1e-12)$alpha),
  negative_binomial = regression(spread, 1 / spread$theta),
  lifetimes = object(
    exponential = lifetime("exponential"), weibull = lifetime("weibull"),
    lognormal = lifetime("lognormal"), normal = lifetime("gaussian")
  )
), "r_regressions.json")
