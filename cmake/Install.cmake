# What `cmake --install` and CPack deliver. No installed file names the prefix, so it can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(generated ${PROJECT_BINARY_DIR}/generated)

install(TARGETS ovrun ovrun_static EXPORT ovrun INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/ovrun.h TYPE INCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ovrun)
install(EXPORT ovrun NAMESPACE ovrun:: FILE ovrunConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(${generated}/ovrunConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/ovrunConfigVersion.cmake DESTINATION ${package_folder})

function(ovrun_install_pkg_config name libraries private_libraries)
    file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    configure_file(cmake/ovrun.pc.in ${generated}/${name}.pc @ONLY)
    install(FILES ${generated}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

list(JOIN OVRUN_SYSTEM_LIBRARIES " -l" system_libraries)
ovrun_install_pkg_config(ovrun "-lovrun" "-l${system_libraries}")
# Where both libraries lie, -lovrun always means the shared one.
ovrun_install_pkg_config(ovrun-static "-l:libovrun.a -l${system_libraries}" "")

if(OVRUN_TOOLS)
    install(TARGETS ${OVRUN_PROGRAMS})
endif()

# The pages come from running the programs.
if(OVRUN_TOOLS AND NOT CMAKE_CROSSCOMPILING)
    set(pages ${PROJECT_BINARY_DIR}/man/man1)
    set(script ${PROJECT_SOURCE_DIR}/cmake/WriteManPages.cmake)
    set(main_pages)
    foreach(program ${OVRUN_PROGRAMS})
        get_target_property(name ${program} OUTPUT_NAME)
        add_custom_command(
            OUTPUT ${pages}/${name}.1
            COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${program}> -DFOLDER=${pages}
                    -DVERSION=${PROJECT_VERSION} -P ${script}
            DEPENDS ${program} ${script}
            VERBATIM)
        list(APPEND main_pages ${pages}/${name}.1)
    endforeach()
    add_custom_target(man_pages ALL DEPENDS ${main_pages})
    install(DIRECTORY ${pages} TYPE MAN)
endif()

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
    set(CPACK_PACKAGE_CONTACT "The ovrun project" CACHE STRING "The maintainer that the .deb names")
    set(CPACK_PACKAGE_DESCRIPTION "The command-line tools, the C library and its header.")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
        OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION science)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
    set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0) # which REF loads when it first runs
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS libxml2-dev) # for the static library
    include(CPack)
endif()
