"""The geo integer program on 2 sites, 6 tasks and 12 slots. The target is a proof within 60 s."""

import secrets

import schedgap as sg

BUDGET_S = 120
LIMIT_S = 60


def main() -> None:
    seed, spent = secrets.randbelow(2**31), 0.0
    print(f"Seed {seed}\n\n| Season | Subtasks | Variables | Status | Gap | Seconds |\n|{'---|' * 6}")
    for season in ("spring", "summer", "winter"):
        if spent > BUDGET_S - LIMIT_S:
            break
        instance = sg.generate("geo", sites=2, tasks=6, slots=12, season=season, seed=seed)
        result = sg.solve(instance, "milp", time_limit=LIMIT_S)
        spent += result.seconds
        sizes = f"{len(instance.tables()['subtasks']['id'])} | {result.details['variables']:,}"
        print(f"| {season} | {sizes} | {result.status} | {result.gap:.1e} | {result.seconds:.1f} |")


if __name__ == "__main__":
    main()
