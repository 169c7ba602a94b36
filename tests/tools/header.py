"""The public headers compile without a warning in every dialect."""
import shutil

from launching import BUILD, Case, main, run

STRICT = ["-Wall", "-Wextra", "-Wundef", "-pedantic-errors", "-Werror", "-fsyntax-only", f"-I{BUILD}/include"]
PROGRAM = """#include <mpi.h>
#include <mpi.h>
int main(void)
{
    MPI_Status status;
    MPI_Offset offset = MPI_DISPLACEMENT_CURRENT;
    return MPI_Recv(MPI_BOTTOM, 0, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, offset ? &status : 0);
}
"""


class Header(Case):
    def compile(self, language: str, standards: list[str], text: str) -> None:
        for compiler in filter(None, [self.need("cc" if language == "c" else "c++"), shutil.which("clang")]):
            for standard in standards:
                self.prints(run(compiler, *STRICT, f"-std={standard}", "-x", language, "-", input=text), [])

    def test_c(self) -> None:
        self.compile("c", ["c89", "c99", "c11", "c17", "c2x"], PROGRAM)

    def test_cxx(self) -> None:
        self.compile("c++", ["c++98", "c++11", "c++17", "c++20"], PROGRAM)

    def test_the_other_headers_stand_alone(self) -> None:
        for header in (BUILD / "include/minimpi").glob("*.h"):
            self.compile("c", ["c11"], f"#include <minimpi/{header.name}>\n")
            self.compile("c++", ["c++11"], f"#include <minimpi/{header.name}>\n")


main()
