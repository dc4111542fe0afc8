# Writes r_answers.json: samples, and what MASS::fitdistr makes of them.
# Run from this folder with: Rscript ask_r.R
set.seed(2001)
numbers <- function(x) paste0("[", paste(sprintf("%.15g", x), collapse = ", "), "]")

answer <- function(family, r_name, x, ...) {
  x <- signif(x, 6)
  fit <- suppressWarnings(MASS::fitdistr(x, r_name, ...))
  sprintf(
    '{"family": "%s", "names": ["%s"], "estimates": %s, "errors": %s, "log_likelihood": %.15g, "data": %s}',
    family, paste(names(fit$estimate), collapse = '", "'),
    numbers(fit$estimate), numbers(fit$sd), fit$loglik, numbers(x)
  )
}

answers <- unlist(lapply(c(40, 150), function(n) c(
  answer("normal", "normal", rnorm(n, 7, 5)),
  answer("lognormal", "lognormal", rlnorm(n, 1, 0.5)),
  answer("exponential", "exponential", rexp(n, 2)),
  answer("poisson", "Poisson", rpois(n, 4)),
  answer("geometric", "geometric", rgeom(n, 0.3)),
  answer("gamma", "gamma", rgamma(n, 2.5, 0.8)),
  answer("weibull", "weibull", rweibull(n, 1.7, 3)),
  answer("beta", "beta", rbeta(n, 2, 5), start = list(shape1 = 1, shape2 = 1)),
  answer("student_t", "t", 3 + 2 * rt(n, 2)),
  answer("negative_binomial", "negative binomial", rnbinom(n, size = 2, mu = 12))
)))
writeLines(c("[", paste(answers, collapse = ",\n"), "]"), "r_answers.json")
