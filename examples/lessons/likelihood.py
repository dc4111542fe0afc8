"""Maximum likelihood: a coin, a normal sample, and how the error falls with the sample size."""

import numpy as np
from matplotlib import pyplot

import randcore as rc


def coin(rng):
    tosses = rng.random(100) < 0.3
    fit = rc.fit(tosses, "bernoulli")
    p = fit.params["p"]
    entropy = -(p * np.log(p) + (1 - p) * np.log(1 - p))
    print(f"A coin with p = 0.3 shows {tosses.sum()} heads in 100 tosses.\n{fit}")
    print(f"-N times the entropy is {-100 * entropy:.2f}.")
    print(f"sqrt(p (1 - p) / N) is {np.sqrt(p * (1 - p) / 100):.4f}.")
    print(f"Heads in 50 more tosses. {fit.predict(trials=50)}")
    print(f"\nNo heads at all still bounds p.\n{rc.fit('T' * 20, 'bernoulli')}")


def normal(rng, save):
    values = rng.normal(7, 5, size=200)
    fit = rc.fit(values, "normal")
    print(f"\nValues with mu = 7 and sigma = 5.\n{fit}")
    squares = ((values - values.mean()) ** 2).sum()
    print(f"sigma^2 is {fit.params['sigma'] ** 2:.3f}: the sum of squares over N, ", end="")
    print(f"where N - 1 would give {squares / 199:.3f}.")
    fit.plot()
    save("likelihood-normal")


def convergence(rng, save):
    sizes = 10 * 2 ** np.arange(9)
    errors = []
    for size in sizes:
        estimates = rc.fit(rng.random((1000, size)) < 0.3, "bernoulli", axis=1).params["p"]
        errors.append(np.sqrt(np.mean((estimates - 0.3) ** 2)))
    slope = np.polyfit(np.log(sizes), np.log(errors), 1)[0]
    print(f"\nOver 1,000 coins at each N, the error falls as N^{slope:.2f}.")
    _, axes = pyplot.subplots(figsize=(5, 3.6), layout="constrained")
    axes.loglog(sizes, errors, "o", label="simulated")
    axes.loglog(sizes, np.sqrt(0.3 * 0.7 / sizes), label=r"$\sqrt{p(1-p)/N}$")
    axes.set(xlabel="tosses, N", ylabel="root-mean-square error of p")
    axes.legend(frameon=False)
    save("likelihood-convergence")


def run(save):
    rng = rc.default_rng(1)
    coin(rng)
    normal(rng, save)
    convergence(rng, save)
