# Writes the man page to OUTPUT, with the flags that PROGRAM's --help lists.
execute_process(COMMAND ${PROGRAM} --help OUTPUT_VARIABLE FLAGS COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "^.*\nFlags:" "" FLAGS "${FLAGS}")
string(REGEX REPLACE "\n  (--[a-z-]+) ([A-Z:]+)  " "\n.TP\n\\\\fB\\1\\\\fR \\\\fI\\2\\\\fR " FLAGS
       "${FLAGS}")
string(REPLACE "\n      " "\n" FLAGS "${FLAGS}")
string(REPLACE "\n\nLimits:" "\n.SS Limits" FLAGS "${FLAGS}")
string(REPLACE "-" "\\-" FLAGS "${FLAGS}")
string(STRIP "${FLAGS}" FLAGS)
configure_file(${CMAKE_CURRENT_LIST_DIR}/detent.1.in ${OUTPUT} @ONLY)
