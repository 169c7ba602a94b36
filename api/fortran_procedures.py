"""Which procedures Fortran has for the functions of the table, and what they are called."""
from __future__ import annotations

from dataclasses import dataclass
from typing import Iterator

from table import Function, Parameter, Signature, Table

HANDLES = {
    "comm": "MPI_Comm", "datatype": "MPI_Datatype", "errhandler": "MPI_Errhandler", "file": "MPI_File",
    "group": "MPI_Group", "info": "MPI_Info", "message": "MPI_Message", "op": "MPI_Op", "request": "MPI_Request",
    "session": "MPI_Session", "win": "MPI_Win",
}
COMMAND_LINE = ("argc", "argv")


@dataclass(frozen=True)
class Procedure:
    """A specific procedure of mpi_f08, or else of mpi and mpif.h."""
    function: Function
    is_f08: bool
    front: str = ""  # the library whose ABI it has, if that is another

    @property
    def has_descriptors(self) -> bool:
        return self.is_f08 and self.front != "open_mpi"

    @property
    def signature(self) -> Signature:
        return self.function.signature

    @property
    def parameters(self) -> list[Parameter]:
        """Without the command line, which Fortran does not pass."""
        has_command_line = any(parameter.name == "argc" for parameter in self.signature.parameters)
        return [parameter for parameter in self.signature.parameters
                if not (has_command_line and parameter.name in COMMAND_LINE)]

    @property
    def has_ierror(self) -> bool:
        return bool(self.signature.returns and self.signature.returns.name == "error") and \
            not self.signature.is_variadic

    def having(self, kind: str) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.kind.name == kind]

    @property
    def gives_request(self) -> bool:
        return any(request.direction == "out" for request in self.having("request"))

    @property
    def is_asynchronous(self) -> bool:
        """Whether the address of a buffer matters after the call, so that a copy of the buffer would not do."""
        one_sided = any(window.direction == "in" for window in self.having("win"))
        return any(self.gives_request or one_sided or self.signature.name.endswith(("_begin", "_begin_c")) or
                   not buffer.length or is_given_to_keep(buffer) for buffer in self.having("buffer"))

    @property
    def is_bind_c(self) -> bool:
        """To any other procedure, gfortran passes a temporary copy of a section such as particles(:)%x."""
        return self.is_f08 and self.is_asynchronous and not self.front

    @property
    def is_function(self) -> bool:
        return not self.has_ierror and not self.signature.is_variadic

    @property
    def generic_name(self) -> str:
        """Procedures cannot be told apart by their callbacks, so those large forms have names of their own."""
        name = self.signature.name
        return name[:-len("_c")] if self.signature.is_large and not any(map(is_callback, self.parameters)) else name

    @property
    def name(self) -> str:
        """The standard's specific name."""
        takes_sections = self.has_descriptors and self.having("buffer")
        return self.signature.name + ("" if not self.is_f08 else "_f08ts" if takes_sections else "_f08")

    def symbols(self, prefix: str) -> list[str]:
        if self.is_bind_c:
            return [prefix + self.name]
        if self.front == "mpich" and self.is_f08:
            name = (prefix + self.name).lower().replace("pmpi_", "pmpir_")
            return [name + "_", *[name.replace("_c_f08", "_f08") + "_large_"] * self.signature.is_large]  # 5.0; 4.0
        is_wrapped = self.front == "open_mpi" and not self.is_f08 and not self.has_ierror  # by its module mpi
        return [f"{prefix}{self.name}{suffix}_".lower()
                for suffix in ["", *["_cptr"] * self.has_pointer_form, *["_f90"] * is_wrapped]]

    @property
    def has_pointer_form(self) -> bool:
        """In mpi, an address may be received as an integer or as a TYPE(C_PTR)."""
        return not self.is_f08 and any(address.name == "baseptr" for address in self.having("address"))


def is_callback(parameter: Parameter) -> bool:
    return parameter.kind.name.startswith("MPI_")


def is_given_to_keep(buffer: Parameter) -> bool:
    """As is the memory of a window."""
    return buffer.direction == "inout" and " of " not in buffer.length


def name_of(parameter: Parameter) -> str:
    """C's header avoids the name of a function of libc's."""
    return "index" if parameter.name == "indx" else parameter.name


def procedures(table: Table, front: str = "") -> Iterator[Procedure]:
    for function in table.functions.values():
        signature = function.signature
        kinds = {parameter.kind.name for parameter in signature.parameters}
        names = {parameter.name for parameter in signature.parameters}
        if function.fortran == "no":
            continue
        # MPI 4 gave the count of a partition the large kind in every binding.
        if not signature.is_large or "partitions" in names:
            yield Procedure(function, is_f08=False, front=front)
        # An address is as large as a count, so a large form that only widens addresses would be the same procedure.
        differs = bool(kinds & {"count", "displacement"}) or any(map(is_callback, signature.parameters))
        if function.fortran != "old" and (differs or not signature.is_large):
            yield Procedure(function, is_f08=True, front=front)
