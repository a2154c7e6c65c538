set(CPACK_PACKAGE_CONTACT "The Assay authors <assay@localhost>" CACHE STRING "The .deb's maintainer")

# The standard output of the command, compressed as Debian wants its manuals and changelogs.
function(assay_gzip name source)
    add_custom_command(OUTPUT ${name}.gz DEPENDS ${source} VERBATIM
                       COMMAND ${ARGN} > ${name} COMMAND gzip -9nf ${name})
endfunction()

assay_gzip(assay.1 assay assay --manual)
set(page ${CMAKE_CURRENT_SOURCE_DIR}/deb/assay-service.1)
assay_gzip(assay-service.1 ${page} cat ${page})
string(TIMESTAMP built "%a, %d %b %Y 00:00:00 +0000" UTC)
set(changes ${CMAKE_CURRENT_BINARY_DIR}/changelog.txt)
configure_file(deb/changelog.in ${changes} @ONLY)
assay_gzip(changelog ${changes} cat ${changes})
add_custom_target(documents ALL DEPENDS assay.1.gz assay-service.1.gz changelog.gz)

# So that "sudo cmake --install" writes to the user's own file, and leaves none of root's.
if(NOT EXISTS ${PROJECT_BINARY_DIR}/install_manifest.txt)
    file(TOUCH ${PROJECT_BINARY_DIR}/install_manifest.txt)
endif()

# Fixed folders, because assay looks for its helpers in ../libexec/assay on every system.
install(TARGETS assay DESTINATION bin)
install(TARGETS assay-jail assay-sqlite assay-xlsx DESTINATION libexec/assay)
install(FILES ../scripts/readonly-role.sql ../scripts/readonly-function.sql
        DESTINATION share/assay)
install(FILES ../LICENSE DESTINATION share/doc/assay RENAME copyright)
# The page bundles its libraries, so their notices go with it.
install(FILES ../build/ui/licences.json DESTINATION share/doc/assay)
# So does llhttp's, where it is compiled in.
if(NOT libllhttp_FOUND)
    install(FILES /usr/share/doc/node-llhttp/copyright DESTINATION share/doc/assay
            RENAME copyright-llhttp OPTIONAL)
endif()
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/assay.1.gz DESTINATION share/man/man1)
install(FILES completion/assay.bash DESTINATION share/bash-completion/completions RENAME assay)
install(FILES completion/assay.fish DESTINATION share/fish/vendor_completions.d)

# Debian's zsh reads one folder for packages, and another for local installs.
install(FILES completion/_assay DESTINATION share/zsh/site-functions COMPONENT local)

set(deb_only COMPONENT deb EXCLUDE_FROM_ALL)
install(FILES completion/_assay DESTINATION share/zsh/vendor-completions ${deb_only})
install(FILES deb/assay.service DESTINATION /lib/systemd/system ${deb_only})
install(FILES deb/assay.env ../scripts/lib/dotenv.sh DESTINATION share/assay ${deb_only})
install(PROGRAMS deb/assay-service DESTINATION bin ${deb_only})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/assay-service.1.gz DESTINATION share/man/man1 ${deb_only})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/changelog.gz DESTINATION share/doc/assay ${deb_only})
install(FILES ../README.md ../CHANGELOG.md DESTINATION share/doc/assay ${deb_only})
install(DIRECTORY ../docs DESTINATION share/doc/assay ${deb_only})

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};assay;Unspecified;/"
                                 "${PROJECT_BINARY_DIR};assay;deb;/")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "ask a database questions in plain language")
set(CPACK_PACKAGE_DESCRIPTION
    "Assay has a language model write read-only SQL, and checks the figures in its
answer against the results. This package holds the command, and a service
that serves the page and the API.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
# The libraries are read from the programs; the rest is data, and what the scripts call.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, ca-certificates, tzdata")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/deb/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
