# Asks R for the answers in r_answers.json: Rscript r_answers.R > r_answers.json
# Each case is a seed and a run of calls. A long result is stored as its first and last values and
# the MD5 sum of its bytes, as little-endian doubles.

each <- function(call, arguments) c(sprintf(call, arguments), "runif(1)")
mixed <- c("runif(1e5)", "rnorm(1e5)", "rexp(1e5)", "sample(10)", "sample(1e5)", "sample(6, 99, TRUE)",
           "sample(2e7, 1e4)", "sample(2^31 - 1, 9)", "sample(2^31, 9)", "sample(4e15, 9, TRUE)",
           "sample(9, prob=ties(9))", "sample(9, 99, TRUE, ties(9))", "sample(500, 1e4, TRUE, ties(500))",
           "rgamma(1e4, 2)", "rbinom(1e4, 100, 0.4)", "rpois(1e4, 30)", "runif(1)")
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
            "sample(20000, prob=ties(20000))", "sample(1000, prob=steep(1000))", "runif(1)")),
  list(8, each("rgamma(3e5, %s)", c(0.01, 0.5, 1, 1.3, 3.686, 3.7, 13.022, 14, 1e4))),
  list(9, c("rgamma(9, shape=2, rate=3)", "rgamma(9, 2, scale=0.7)", "rgamma(9, c(0, 2), c(1, 3, Inf))",
            "rgamma(1e5, wide(1001), scale=ties(7))", "rchisq(1e4, 0.3)", "rchisq(1e4, c(0, 1, 7))",
            "rchisq(1e5, df=c(0, 3), ncp=c(0, 0.5, 80))", "rchisq(9, 2, ncp=0)", "runif(1)")),
  list(10, each("rbeta(2e5, %s)", c("0.5, 0.5", "1, 1", "0.2, 7", "7, 0.2", "1, 3", "2, 2", "2, 50",
                                    "50, 2", "0.001, 0.002", "wide(101), wide(37)", "c(0, 2), c(0, 0, 3)",
                                    "2, 3, ncp=4"))),
  list(11, c(each("rt(1e5, %s)", c(0.5, 1, 5, "c(3, Inf)", "c(4, 9), ncp=c(0, 1, 2)")),
             each("rf(1e5, %s)", c("1, 1", "5, 20", "c(3, Inf), c(Inf, Inf, 4)", "3, c(8, 9), ncp=2")))),
  list(12, c("rlnorm(1e5)", "rlnorm(9, meanlog=c(1, 2), sdlog=c(0, 1, 2))", "rweibull(1e5, 2.5)",
             "rweibull(9, shape=c(0.5, 2), scale=c(0, 1, 3))", "rlogis(1e5, 1, 3)",
             "rlogis(9, location=2, scale=c(0, 1))", "rcauchy(1e5)", "rcauchy(9, 1, c(0, 2))", "runif(1)")),
  list(13, each("rpois(5e5, %s)", c(0, 1e-3, 1, 4, 9.99, 10, 10.5, 27.3, 1000, 3e9, "wide(1001)",
                                    "c(4, 4, 0, 12, 12, 4, 9)"))),
  list(14, each("rbinom(5e5, %s)", c("0, 0.5", "5, 0", "5, 1", "1, 0.5", "10, 0.3", "59, 0.5", "60, 0.5",
                                     "1000, 0.029", "1000, 0.97", "100, 0.7", "400, 0.5", "1e4, 0.1",
                                     "1e6, 0.4", "2e9, 1e-9", "2e9, 0.5", "1, ties(9) / 6",
                                     "ties(7)^4, (ties(11) - 1) / 4"))),
  list(14, each("rbinom(300, %s)", c("3e9, 1e-8", "2^31 - 1, 0.41", "c(3e9, 3e9, 10), c(0, 1e-7, 1, 0.5)"))),
  list(15, c(each("rgeom(1e5, %s)", c(1, 0.5, 0.01, 1e-9, "ties(9) / 5")),
             each("rnbinom(1e5, %s)", c("3, 0.4", "0.2, prob=0.01", "size=2, mu=50", "Inf, mu=7",
                                        "wide(11), mu=c(0, 3, 300)", "c(1, 2), c(1, 0.5, 0.1)")))),
  list(16, each("rhyper(3e5, %s)", c("0, 5, 3", "5, 0, 3", "4, 5, 9", "4, 5, 0", "10, 7, 8", "7, 10, 8",
                                     "10, 7, 12", "7, 10, 12", "100, 2e4, 300", "20, 20, 20", "60, 100, 70",
                                     "100, 60, 110", "500, 700, 400", "5000, 3000, 6000", "1e6, 2e6, 5e5",
                                     "ties(7)^4, 30 * ties(11), 6 * ties(13)"))),
  list(17, c("rmultinom(1, 10, c(0.2, 0.3, 0.5))", "rmultinom(1e4, 60, c(1, 1, 1, 1, 1, 1))",
             "rmultinom(1e4, 7, c(0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1))",
             "rmultinom(1e4, 5000, ties(20))", "rmultinom(300, 9, c(0, 1, 0, 2, 0))",
             "rmultinom(300, 0, c(1, 2))", "rmultinom(300, 4, c(0, 1, 0))", "rmultinom(2, 4, c(3))",
             "r2dtable(1e4, c(3, 2), c(3, 2))", "r2dtable(1e4, c(40, 0, 25, 35), c(10, 60, 30, 0))",
             "r2dtable(1e3, c(1e5, 2e5), c(5e4, 1e5, 15e4))", "r2dtable(300, c(2, 0, 0), c(2, 0, 0))",
             "r2dtable(300, c(0, 0), c(0, 0))", "runif(1)")),
  list(18, mixed, sample.kind = "Rounding"),
  list(19, mixed, kind = "L'Ecuyer-CMRG"),
  list(-20, mixed, kind = "L'Ecuyer-CMRG", sample.kind = "Rounding"),
  list(21, c("runif(3)", "next_stream()", "rnorm(3)", "next_substream()", "next_stream()", "runif(3)",
             "random_seed()"), kind = "L'Ecuyer-CMRG"),
  list(22, c("rnorm(400)", "random_seed()"))
)
wide <- function(n) 2^((1:n * 7) %% 13 - 4) * 1.125
jump <- function(to) { assign(".Random.seed", to(.Random.seed), globalenv()); .Random.seed }
next_stream <- function() jump(parallel::nextRNGStream)
next_substream <- function() jump(parallel::nextRNGSubStream)
random_seed <- function() .Random.seed
ties <- function(n) (1:n * 7) %% 5 + 1
steep <- function(n) 2^-((1:n * 7) %% 100)

answer <- function(call) {
  values <- as.double(unlist(eval(parse(text = call))))
  file <- tempfile()
  writeBin(values, file, endian = "little")
  ends <- if (length(values) > 4) c(head(values, 2), tail(values, 2)) else values
  sprintf('  {"call": "%s", "md5": "%s",\n   "ends": [%s]}', call, tools::md5sum(file),
          paste(sprintf("%.17g", ends), collapse = ", "))
}
run <- function(case) {
  kind <- if (is.null(case$kind)) "Mersenne-Twister" else case$kind
  sampler <- if (is.null(case$sample.kind)) "Rejection" else case$sample.kind
  suppressWarnings(set.seed(case[[1]], kind, sample.kind = sampler))
  sprintf(' {"seed": %s, "kind": "%s", "sample_kind": "%s", "calls": [\n%s]}', case[[1]], kind, sampler,
          paste(sapply(case[[2]], answer), collapse = ",\n"))
}
cat(sprintf('{"version": "%s", "cases": [\n%s]}\n', R.version.string,
            paste(sapply(cases, run), collapse = ",\n")))
