"""Train Stable-Baselines3 on BatchEnv, and score it beside the heuristics and the bound.

Run it as `python examples/stable_baselines.py [STEPS]`. It needs `pip install stable-baselines3`.
"""

import sys

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import schedgap as sg


def main(steps):
    torch.set_num_threads(1)
    workload = sg.generate("bot", tasks=200_000, seed=1_000_000)
    env = sg.BatchEnv(workload, reward="art", episode_tasks=500)
    copies = make_vec_env(lambda: sg.BatchEnv(workload, reward="art", episode_tasks=500), n_envs=8)
    model = PPO("MlpPolicy", copies, n_steps=256, n_epochs=4, gamma=0.5, seed=0, device="cpu")
    network = model.learn(steps).policy

    def act(observation, mask):
        return network.predict(observation, deterministic=True)[0]

    unseen = [sg.generate("bot", seed=seed) for seed in range(5)]
    methods = ["mct", "olb", "aqesf", env.policy(act, name="sb3-ppo")]
    results = sg.bench(unseen, methods, bound={"time_limit": 1})
    print(results.groupby("method")[["art", "sr", "gap"]].mean().sort_values("art"))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
