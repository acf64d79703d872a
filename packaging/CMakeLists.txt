# What `cmake --install` and the .deb hold. Examples, lessons and icons are inside the program.

include(GNUInstallDirs)
set(share ${CMAKE_INSTALL_DATADIR})

# Where the loader finds LLVM anyway, a run path would only hide it from dpkg-shlibdeps.
find_library(HLOSCOPE_SYSTEM_LLVM libLLVM.so.19.1 NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH)
if(NOT HLOSCOPE_SYSTEM_LLVM)
  set_target_properties(hloscope PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
# hloscope looks for its runner beside itself.
install(TARGETS hloscope hloscope-runner)

set(manPage ${CMAKE_CURRENT_BINARY_DIR}/hloscope.1)
add_custom_command(OUTPUT ${manPage}.gz
                   COMMAND hloscope man-page > ${manPage}
                   COMMAND gzip -9nf ${manPage}
                   DEPENDS hloscope)
add_custom_target(hloscope_man_page ALL DEPENDS ${manPage}.gz)
install(FILES ${manPage}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# The prefix is known only when installing, and need not be on the PATH.
install(CODE "
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
  cmake_path(APPEND prefix \"${CMAKE_INSTALL_BINDIR}\" hloscope OUTPUT_VARIABLE HLOSCOPE_PROGRAM)
  configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/desktop/hloscope.desktop\"
                 \"${CMAKE_CURRENT_BINARY_DIR}/hloscope.desktop\" @ONLY)")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hloscope.desktop DESTINATION ${share}/applications)
install(FILES desktop/hloscope.xml DESTINATION ${share}/mime/packages)
install(FILES ../resources/icons/hloscope.svg DESTINATION ${share}/icons/hicolor/scalable/apps)

install(FILES completion/hloscope.bash DESTINATION ${share}/bash-completion/completions
        RENAME hloscope)
install(FILES completion/hloscope.zsh DESTINATION ${share}/zsh/vendor-completions RENAME _hloscope)
install(FILES completion/hloscope.fish DESTINATION ${share}/fish/vendor_completions.d)

install(FILES ../README.md ../LICENSE TYPE DOC)
install(DIRECTORY ../docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hloscope authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "explorer for XLA's HLO")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Opens an HLO module or an XLA dump, steps through compiler passes one
decision at a time, says why each fell as it did, and times the kernels.
Timing on a GPU needs NVIDIA's driver and the CUDA toolkit.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# Linked libraries are found by dpkg-shlibdeps. These are needed without being linked.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "fonts-dejavu-core, qt6-qpa-plugins")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "qt6-wayland, shared-mime-info")
include(CPack)
