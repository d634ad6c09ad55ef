"""Print cvc5's answer to each problem in the SMT-LIB files that are named."""

import multiprocessing
import sys
from pathlib import Path

import cvc5

# Its strategies stall on different problems, so each gets a short turn and then a long one.
STRATEGIES = [{"nl-ext": "none"}, {}, {"nl-cov": "false", "nl-ext": "full"}, {"simplification": "none"}]
TURNS = [(seconds, options) for seconds in (2, 30) for options in STRATEGIES]


def ask(script, options):
    solver = cvc5.Solver(cvc5.TermManager())
    for name, value in options.items():
        solver.setOption(name, value)
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "obligation")
    while not (command := parser.nextCommand()).isNull():
        answer = command.invoke(solver, parser.getSymbolManager())
    return answer.strip()


def main():
    # cvc5 can overrun its own time limit, so it runs in a process that we can end.
    worker, answers = multiprocessing.Pool(1), {}
    for path in map(Path, sys.argv[1:]):
        for problem in filter(None, path.read_text(encoding="utf-8").split("(reset)\n")):
            title, _, script = problem.partition("\n")
            for seconds, options in TURNS:
                if answers.setdefault(script, "unknown") in ("sat", "unsat"):
                    break
                try:
                    answers[script] = worker.apply_async(ask, (script, options)).get(seconds)
                except multiprocessing.TimeoutError:
                    worker.terminate()
                    worker = multiprocessing.Pool(1)
            print(path.name, title, answers[script], sep="\t", flush=True)
    worker.terminate()


if __name__ == "__main__":
    main()
