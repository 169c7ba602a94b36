/* The one list of functions that are not implemented. They link, and each fails with MPI_ERR_UNSUPPORTED_OPERATION.
 * docs/coverage.md names the same functions, and a test keeps the two in step. */
#include "lib/runtime/call.h"

#include "lib/runtime/errhandler.h"
#include "support/message.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static int refuse(const char *feature)
{
    return ERROR(MPI_ERR_UNSUPPORTED_OPERATION, "not implemented: minimpi has no %s", feature);
}

/* Errors on files are returned by default, and few programs look: they would lose their output and not know. */
static int refuse_io(void)
{
    int error = refuse("MPI-IO");

    if (!errhandler_target(MPI_FILE_NULL).is_fatal)
        message_print("%s: %s (MPI_ERR_UNSUPPORTED_OPERATION)", call_name(current_call), error_cause(error));
    return error;
}

/* The error goes to the handler of `handle`. */
#define UNSUPPORTED(refusal, handle, name, ...)                                                                        \
    API(name, __VA_ARGS__)                                                                                             \
    {                                                                                                                  \
        return CALL(handle, refusal);                                                                                  \
    }

#define FORTRAN(...) UNSUPPORTED(refuse("Fortran bindings"), NULL, __VA_ARGS__)
#define IO(...) UNSUPPORTED(refuse_io(), MPI_FILE_NULL, __VA_ARGS__)

/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter): the standard fixes these signatures */
FORTRAN(MPI_Abi_set_fortran_booleans, int logical_size, void *logical_true, void *logical_false)
FORTRAN(MPI_Abi_set_fortran_info, MPI_Info info)

IO(MPI_File_close, MPI_File *fh)
IO(MPI_File_delete, const char *filename, MPI_Info info)
IO(MPI_File_get_amode, MPI_File fh, int *amode)
IO(MPI_File_get_atomicity, MPI_File fh, int *flag)
IO(MPI_File_get_byte_offset, MPI_File fh, MPI_Offset offset, MPI_Offset *disp)
IO(MPI_File_get_group, MPI_File fh, MPI_Group *group)
IO(MPI_File_get_info, MPI_File fh, MPI_Info *info_used)
IO(MPI_File_get_position, MPI_File fh, MPI_Offset *offset)
IO(MPI_File_get_position_shared, MPI_File fh, MPI_Offset *offset)
IO(MPI_File_get_size, MPI_File fh, MPI_Offset *size)
IO(MPI_File_get_type_extent, MPI_File fh, MPI_Datatype datatype, MPI_Aint *extent)
IO(MPI_File_get_type_extent_c, MPI_File fh, MPI_Datatype datatype, MPI_Count *extent)
IO(MPI_File_get_view, MPI_File fh, MPI_Offset *disp, MPI_Datatype *etype, MPI_Datatype *filetype, char *datarep)
IO(MPI_File_iread, MPI_File fh, void *buf, int count, MPI_Datatype datatype, MPI_Request *request)
IO(MPI_File_iread_c, MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Request *request)
IO(MPI_File_iread_all, MPI_File fh, void *buf, int count, MPI_Datatype datatype, MPI_Request *request)
IO(MPI_File_iread_all_c, MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Request *request)
IO(MPI_File_iread_at, MPI_File fh, MPI_Offset offset, void *buf, int count, MPI_Datatype datatype, MPI_Request *request)
IO(MPI_File_iread_at_c, MPI_File fh, MPI_Offset offset, void *buf, MPI_Count count, MPI_Datatype datatype,
   MPI_Request *request)
IO(MPI_File_iread_at_all, MPI_File fh, MPI_Offset offset, void *buf, int count, MPI_Datatype datatype,
   MPI_Request *request)
IO(MPI_File_iread_at_all_c, MPI_File fh, MPI_Offset offset, void *buf, MPI_Count count, MPI_Datatype datatype,
   MPI_Request *request)
IO(MPI_File_iread_shared, MPI_File fh, void *buf, int count, MPI_Datatype datatype, MPI_Request *request)
IO(MPI_File_iread_shared_c, MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Request *request)
IO(MPI_File_iwrite, MPI_File fh, const void *buf, int count, MPI_Datatype datatype, MPI_Request *request)
IO(MPI_File_iwrite_c, MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Request *request)
IO(MPI_File_iwrite_all, MPI_File fh, const void *buf, int count, MPI_Datatype datatype, MPI_Request *request)
IO(MPI_File_iwrite_all_c, MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Request *request)
IO(MPI_File_iwrite_at, MPI_File fh, MPI_Offset offset, const void *buf, int count, MPI_Datatype datatype,
   MPI_Request *request)
IO(MPI_File_iwrite_at_c, MPI_File fh, MPI_Offset offset, const void *buf, MPI_Count count, MPI_Datatype datatype,
   MPI_Request *request)
IO(MPI_File_iwrite_at_all, MPI_File fh, MPI_Offset offset, const void *buf, int count, MPI_Datatype datatype,
   MPI_Request *request)
IO(MPI_File_iwrite_at_all_c, MPI_File fh, MPI_Offset offset, const void *buf, MPI_Count count, MPI_Datatype datatype,
   MPI_Request *request)
IO(MPI_File_iwrite_shared, MPI_File fh, const void *buf, int count, MPI_Datatype datatype, MPI_Request *request)
IO(MPI_File_iwrite_shared_c, MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Request *request)
IO(MPI_File_open, MPI_Comm comm, const char *filename, int amode, MPI_Info info, MPI_File *fh)
IO(MPI_File_preallocate, MPI_File fh, MPI_Offset size)
IO(MPI_File_read, MPI_File fh, void *buf, int count, MPI_Datatype datatype, MPI_Status *status)
IO(MPI_File_read_c, MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Status *status)
IO(MPI_File_read_all, MPI_File fh, void *buf, int count, MPI_Datatype datatype, MPI_Status *status)
IO(MPI_File_read_all_c, MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Status *status)
IO(MPI_File_read_all_begin, MPI_File fh, void *buf, int count, MPI_Datatype datatype)
IO(MPI_File_read_all_begin_c, MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype)
IO(MPI_File_read_all_end, MPI_File fh, void *buf, MPI_Status *status)
IO(MPI_File_read_at, MPI_File fh, MPI_Offset offset, void *buf, int count, MPI_Datatype datatype, MPI_Status *status)
IO(MPI_File_read_at_c, MPI_File fh, MPI_Offset offset, void *buf, MPI_Count count, MPI_Datatype datatype,
   MPI_Status *status)
IO(MPI_File_read_at_all, MPI_File fh, MPI_Offset offset, void *buf, int count, MPI_Datatype datatype,
   MPI_Status *status)
IO(MPI_File_read_at_all_c, MPI_File fh, MPI_Offset offset, void *buf, MPI_Count count, MPI_Datatype datatype,
   MPI_Status *status)
IO(MPI_File_read_at_all_begin, MPI_File fh, MPI_Offset offset, void *buf, int count, MPI_Datatype datatype)
IO(MPI_File_read_at_all_begin_c, MPI_File fh, MPI_Offset offset, void *buf, MPI_Count count, MPI_Datatype datatype)
IO(MPI_File_read_at_all_end, MPI_File fh, void *buf, MPI_Status *status)
IO(MPI_File_read_ordered, MPI_File fh, void *buf, int count, MPI_Datatype datatype, MPI_Status *status)
IO(MPI_File_read_ordered_c, MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Status *status)
IO(MPI_File_read_ordered_begin, MPI_File fh, void *buf, int count, MPI_Datatype datatype)
IO(MPI_File_read_ordered_begin_c, MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype)
IO(MPI_File_read_ordered_end, MPI_File fh, void *buf, MPI_Status *status)
IO(MPI_File_read_shared, MPI_File fh, void *buf, int count, MPI_Datatype datatype, MPI_Status *status)
IO(MPI_File_read_shared_c, MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Status *status)
IO(MPI_File_seek, MPI_File fh, MPI_Offset offset, int whence)
IO(MPI_File_seek_shared, MPI_File fh, MPI_Offset offset, int whence)
IO(MPI_File_set_atomicity, MPI_File fh, int flag)
IO(MPI_File_set_info, MPI_File fh, MPI_Info info)
IO(MPI_File_set_size, MPI_File fh, MPI_Offset size)
IO(MPI_File_set_view, MPI_File fh, MPI_Offset disp, MPI_Datatype etype, MPI_Datatype filetype, const char *datarep,
   MPI_Info info)
IO(MPI_File_sync, MPI_File fh)
IO(MPI_File_write, MPI_File fh, const void *buf, int count, MPI_Datatype datatype, MPI_Status *status)
IO(MPI_File_write_c, MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Status *status)
IO(MPI_File_write_all, MPI_File fh, const void *buf, int count, MPI_Datatype datatype, MPI_Status *status)
IO(MPI_File_write_all_c, MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Status *status)
IO(MPI_File_write_all_begin, MPI_File fh, const void *buf, int count, MPI_Datatype datatype)
IO(MPI_File_write_all_begin_c, MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype datatype)
IO(MPI_File_write_all_end, MPI_File fh, const void *buf, MPI_Status *status)
IO(MPI_File_write_at, MPI_File fh, MPI_Offset offset, const void *buf, int count, MPI_Datatype datatype,
   MPI_Status *status)
IO(MPI_File_write_at_c, MPI_File fh, MPI_Offset offset, const void *buf, MPI_Count count, MPI_Datatype datatype,
   MPI_Status *status)
IO(MPI_File_write_at_all, MPI_File fh, MPI_Offset offset, const void *buf, int count, MPI_Datatype datatype,
   MPI_Status *status)
IO(MPI_File_write_at_all_c, MPI_File fh, MPI_Offset offset, const void *buf, MPI_Count count, MPI_Datatype datatype,
   MPI_Status *status)
IO(MPI_File_write_at_all_begin, MPI_File fh, MPI_Offset offset, const void *buf, int count, MPI_Datatype datatype)
IO(MPI_File_write_at_all_begin_c, MPI_File fh, MPI_Offset offset, const void *buf, MPI_Count count,
   MPI_Datatype datatype)
IO(MPI_File_write_at_all_end, MPI_File fh, const void *buf, MPI_Status *status)
IO(MPI_File_write_ordered, MPI_File fh, const void *buf, int count, MPI_Datatype datatype, MPI_Status *status)
IO(MPI_File_write_ordered_c, MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Status *status)
IO(MPI_File_write_ordered_begin, MPI_File fh, const void *buf, int count, MPI_Datatype datatype)
IO(MPI_File_write_ordered_begin_c, MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype datatype)
IO(MPI_File_write_ordered_end, MPI_File fh, const void *buf, MPI_Status *status)
IO(MPI_File_write_shared, MPI_File fh, const void *buf, int count, MPI_Datatype datatype, MPI_Status *status)
IO(MPI_File_write_shared_c, MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Status *status)
IO(MPI_Register_datarep, const char *datarep, MPI_Datarep_conversion_function *read_conversion_fn,
   MPI_Datarep_conversion_function *write_conversion_fn, MPI_Datarep_extent_function *dtype_file_extent_fn,
   void *extra_state)
IO(MPI_Register_datarep_c, const char *datarep, MPI_Datarep_conversion_function_c *read_conversion_fn,
   MPI_Datarep_conversion_function_c *write_conversion_fn, MPI_Datarep_extent_function *dtype_file_extent_fn,
   void *extra_state)
/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
