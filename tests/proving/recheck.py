"""Print cvc5's answer for each problem in the SMT-LIB files that are named."""

import sys
from pathlib import Path

import cvc5

for path in map(Path, sys.argv[1:]):
    for problem in path.read_text(encoding="utf-8").split("(reset)\n"):
        title, script = problem.split("\n", 1)
        solver = cvc5.Solver(cvc5.TermManager())
        solver.setOption("tlimit-per", "30000")
        parser = cvc5.InputParser(solver)
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, path.name)
        while not (command := parser.nextCommand()).isNull():
            answer = command.invoke(solver, parser.getSymbolManager())
        print(path.name, title, answer.strip(), sep="\t", flush=True)
