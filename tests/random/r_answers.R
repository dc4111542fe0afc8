# Asks R for the answers in r_answers.json: Rscript r_answers.R > r_answers.json
# Each case is a seed and a run of calls. A long result is stored as its first and last values and
# the MD5 sum of its bytes, as little-endian doubles.

cases <- list(
  list(1, "runif(1e6)"), list(42, "runif(1e6)"), list(-7, "runif(1e6)"),
  list(2147483647, "runif(1e6)"), list(-2147483647, "runif(5)"), list(0, "runif(5)"),
  list(-3.9, "runif(5)"),
  list(1, "rnorm(1e6)"), list(2, "rexp(1e6)"),
  list(3, c("runif(3, min=-2, max=5)", "rnorm(3, mean=7, sd=5)", "rexp(3, rate=3)", "sample(10)",
            "rnorm(1)", "sample(6, 5, replace=TRUE)", "runif(0)", "rexp(2.7)", "runif(c(9, 9, 9))")),
  list(4, c("rnorm(7, mean=c(0, 10), sd=c(1, 0, 3))", "runif(5, min=c(1, 2), max=2)",
            "rexp(5, rate=c(0.3, Inf))", "rnorm(3, sd=0)", "runif(2)")),
  list(5, c("sample(1)", "sample(2)", "sample(1e5)", "sample(65536, 9)", "sample(65537, 9)",
            "sample(32768, 1000, replace=TRUE)", "sample(1e7, 1000)", "sample(10000001, 1e5)",
            "sample(2^31, 9)", "sample(2^40 + 1, 9, replace=TRUE)", "sample(2^50 + 1, 9)",
            "sample(4e15, 9)", "sample(5, 0)", "runif(1)")),
  list(6, c("sample(c(3, 1, 4, 1, 5))", "sample(c(7))", "sample(c(0.5), 3, replace=TRUE)",
            "sample(c(1, 3, 6), 20, replace=TRUE, prob=c(0.4, 0.5, 0.1))",
            "sample(6, prob=c(1, 1, 2, 2, 1, 3))", "sample(5, 3, prob=c(0, 2, 0, 1, 1))")),
  list(7, c("sample(200, 1e4, replace=TRUE, prob=ties(200))",
            "sample(201, 1e4, replace=TRUE, prob=ties(201))",
            "sample(5000, 1e5, replace=TRUE, prob=ties(5000))",
            "sample(300, 1, prob=ties(300))", "sample(300, 1, replace=TRUE, prob=ties(300))",
            "sample(1000, 1e4, replace=TRUE, prob=steep(1000))",
            "sample(20000, prob=ties(20000))", "sample(1000, prob=steep(1000))", "runif(1)"))
)
ties <- function(n) (1:n * 7) %% 5 + 1
steep <- function(n) 2^-((1:n * 7) %% 100)

answer <- function(call) {
  values <- as.double(eval(parse(text = call)))
  file <- tempfile()
  writeBin(values, file, endian = "little")
  ends <- if (length(values) > 10) c(head(values, 5), tail(values, 5)) else values
  sprintf('  {"call": "%s", "md5": "%s",\n   "ends": [%s]}', call, tools::md5sum(file),
          paste(sprintf("%.17g", ends), collapse = ", "))
}
run <- function(case) {
  set.seed(case[[1]])
  sprintf(' {"seed": %s, "calls": [\n%s]}', case[[1]], paste(sapply(case[[2]], answer), collapse = ",\n"))
}
cat(sprintf('{"version": "%s", "cases": [\n%s]}\n', R.version.string,
            paste(sapply(cases, run), collapse = ",\n")))
