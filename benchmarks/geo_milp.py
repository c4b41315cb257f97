"""The geo integer program on 2 sites, 6 tasks and 12 slots. The target is a proof within 60 s."""

import schedgap as sg

FIRST_SEED = 100
LIMIT_S = 60


def main() -> None:
    print(f"| Seed | Season | Subtasks | Variables | Status | Gap | Seconds |\n|{'---|' * 7}")
    for seed, season in enumerate(("spring", "summer", "winter") * 2, FIRST_SEED):
        instance = sg.generate("geo", sites=2, tasks=6, slots=12, season=season, seed=seed)
        result = sg.solve(instance, "milp", time_limit=LIMIT_S)
        sizes = f"{len(instance.subtask_ids)} | {result.details['variables']:,}"
        outcome = f"{result.status} | {result.gap:.2%} | {result.seconds:.1f}"
        print(f"| {seed} | {season} | {sizes} | {outcome} |", flush=True)


if __name__ == "__main__":
    main()
