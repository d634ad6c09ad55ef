"""Run exported code in its own language."""

import subprocess
import sys


def run(language, source, expressions, folder, program):
    if language == "c":
        body = "".join(f'printf("%.17g\\n", {expression});' for expression in expressions)
        (folder / "a.c").write_text(
            f"#include <stdio.h>\n{source}\nint main(void) {{{body}}}\n", encoding="utf-8"
        )
        flags = ["-std=c99", "-Wall", "-Werror", "-o", folder / "a", "-lm"]
        subprocess.run([program("cc"), folder / "a.c", *flags], check=True)
        command = [folder / "a"]
    else:
        interpreter, printing = {
            "python": (lambda: sys.executable, "print({})"),
            "js": (lambda: program("node"), "console.log({});"),
            "r": (lambda: program("Rscript"), 'cat(sprintf("%.17g\\n", {}))'),
        }[language]
        (folder / "a").write_text(
            "\n".join([source, *map(printing.format, expressions), ""]), encoding="utf-8"
        )
        command = [interpreter(), folder / "a"]
    return list(
        map(
            float,
            subprocess.run(command, check=True, capture_output=True, text=True, timeout=120).stdout.split(),
        )
    )
