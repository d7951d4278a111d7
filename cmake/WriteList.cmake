# Writes the macro NAME(X) to OUTPUT, with an X(ENTRY) for each line of SOURCES that starts with
# PATTERN. See ovrun_collect. An output that would not change is left alone, so nothing is rebuilt.
set(listing "#pragma once\n#define ${NAME}(X)")
foreach(source IN LISTS SOURCES)
    file(READ ${source} text)
    string(REGEX MATCHALL "\n${PATTERN}" matches "${text}")
    foreach(match IN LISTS matches)
        string(REGEX REPLACE "\n${PATTERN}" "X(${ENTRY})" entry "${match}")
        string(REGEX REPLACE "\n *" " " entry "${entry}")
        string(APPEND listing " \\\n    ${entry}")
    endforeach()
endforeach()
file(WRITE ${OUTPUT}.new "${listing}\n")
file(COPY_FILE ${OUTPUT}.new ${OUTPUT} ONLY_IF_DIFFERENT)
