# Writes the man page of a program, and of each of its subcommands, from what --help prints.
#
#     cmake -DPROGRAM=bin/ovcheck -DFOLDER=man/man1 -DVERSION=1.0 -P WriteManPages.cmake
cmake_minimum_required(VERSION 3.21)
get_filename_component(program ${PROGRAM} NAME)

# Moves the first match of `pattern` out of `text`, and gives its first group as `part`.
function(cut part pattern)
    if(NOT text MATCHES "${pattern}")
        message(FATAL_ERROR "The help of ${page} has no ${part}")
    endif()
    set(${part} "${CMAKE_MATCH_1}" PARENT_SCOPE)
    string(REPLACE "${CMAKE_MATCH_0}" "\n" text "${text}")
    set(text "${text}" PARENT_SCOPE)
endfunction()

function(write_page page subcommand)
    execute_process(COMMAND ${PROGRAM} ${subcommand} --help OUTPUT_VARIABLE text
                    COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "\\" "\\e" text "\n${text}")
    string(REPLACE "-" "\\-" text "${text}")
    string(REPLACE "'" "\\(aq" text "${text}")
    string(REGEX REPLACE "\n( *)\\." "\n\\1\\\\&." text "${text}")

    cut(examples "\nExamples:(\n.*)\n$")
    cut(options "(\n\n[^\n]+:\n  \\\\-.*[^\n])\n*$")
    cut(usage "\n[Uu]sage: ([^\n]*(\n       [^\n]*)*)\n")
    string(STRIP "${text}" description)
    string(REGEX REPLACE "[.?]([ \n].*)?$" "" summary "${description}")
    string(REPLACE "\n" " " summary "${summary}")

    string(REPLACE "\n       " "\n" usage "${usage}")
    string(REPLACE "\n  " "\n" examples "${examples}")
    string(REGEX REPLACE "\n\n+" "\n.PP\n" description "${description}")
    string(REGEX REPLACE "\n\n([^\n]+):" "\n.SS \\1" options "${options}")
    string(REGEX REPLACE "\n  (\\\\-[^ ]+) ([^ \n]*) +" "\n.TP\n\\\\fB\\1\\\\fR \\\\fI\\2\\\\fR\n"
           options "${options}")
    string(REGEX REPLACE "\n +" "\n.br\n" options "${options}")

    string(REGEX MATCHALL "(^|\n)${program} [a-z]+" subcommands "${usage}")
    list(TRANSFORM subcommands REPLACE ".* " "")
    list(REMOVE_DUPLICATES subcommands)
    list(REMOVE_ITEM subcommands "${subcommand}")
    set(subcommands ${subcommands} PARENT_SCOPE)
    set(related "")
    foreach(other ${subcommands})
        string(APPEND related ".BR ${program}\\-${other} (1)\n")
    endforeach()
    if(related)
        string(PREPEND related ".SH SEE ALSO\n")
    endif()

    string(TOUPPER ${page} title)
    string(TIMESTAMP date "%Y-%m-%d" UTC)
    file(WRITE ${FOLDER}/${page}.1
         ".TH ${title} 1 ${date} \"ovrun ${VERSION}\"\n.nh\n.ad l\n"
         ".SH NAME\n${page} \\- ${summary}\n"
         ".SH SYNOPSIS\n.nf\n${usage}\n.fi\n"
         ".SH DESCRIPTION\n${description}\n"
         ".SH OPTIONS${options}\n"
         ".SH EXAMPLES\n.nf${examples}\n.fi\n"
         "${related}")
endfunction()

write_page(${program} "")
foreach(subcommand ${subcommands})
    write_page(${program}-${subcommand} ${subcommand})
endforeach()
