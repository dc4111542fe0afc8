"""Three ways to draw from a density that has no method of its own."""

import numpy as np
from matplotlib import pyplot
from scipy import stats

import randcore as rc


def two_peaks(x):
    return np.exp(-(x**2) / 2) + np.exp(-((x - 30) ** 2) / 2)


def inversion(ax):
    sampler = rc.InverseSampler(pdf=two_peaks)
    draws = sampler.sample(100_000, rng=1)
    print("Inversion solves F(x) = U. For an even mixture of N(0, 1) and N(30, 1):")
    print(
        f"  U = 0.25 gives {abs(sampler.quantile(0.25)):.3f}, U = 0.75 {sampler.quantile(0.75):.3f}"
    )
    print(f"  {np.mean(draws > 15):.1%} of the draws fall in the second peak")
    grid = np.linspace(-5, 35, 800)
    ax.hist(draws, bins=160, density=True, color="0.8")
    ax.plot(grid, two_peaks(grid) / (2 * np.sqrt(2 * np.pi)))
    ax.set(title="Inversion", xlabel="x", ylabel="density")


def rejection(ax):
    proposal = stats.norm(0, 1.3)
    sampler = rc.RejectionSampler(lambda x: -((x**2 - 1) ** 2), proposal)
    sampler.sample(100_000, rng=1)
    print("Rejection keeps the proposals that fall under the density, here exp(-(x^2 - 1)^2):")
    print(f"  {sampler.acceptance_rate:.0%} are kept, with M = {np.exp(sampler.log_bound):.2f}")
    grid = np.linspace(-4, 4, 400)
    ax.fill_between(grid, np.exp(-((grid**2 - 1) ** 2)), color="0.8", label="p(x): kept")
    ax.plot(grid, np.exp(sampler.log_bound) * proposal.pdf(grid), label="M q(x): proposed")
    ax.set(title="Rejection", xlabel="x", ylim=(0, 1.75))
    ax.legend(frameon=False, ncols=2, loc="upper center")


def dose_response():
    rng = rc.default_rng(2)
    dose = np.geomspace(0.1, 100, 12)
    responders = rng.binomial(30, 1 / (1 + (4 / dose) ** 1.5))

    def log_posterior(ec50, hill):
        log_odds = hill * np.log(dose / ec50)
        log_likelihood = np.sum(responders * log_odds - 30 * np.logaddexp(0, log_odds))
        return log_likelihood - ec50 / 50 - hill / 5

    post = rc.metropolis(log_posterior, {"ec50": 1.0, "hill": 1.0}, bounds=(0, None), rng=rng)
    print("Metropolis-Hastings, on a dose response simulated with ec50 = 4 and hill = 1.5:")
    print(post)
    print(f"Thinning leaves {len(post.thinned()):,} nearly independent draws.")
    post.plot()


def run(save):
    _, (left, right) = pyplot.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
    inversion(left)
    rejection(right)
    save("inversion_and_rejection")
    dose_response()
    save("metropolis")
