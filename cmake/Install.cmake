# One program under three names. kubectl runs kubectl-why_pending for `kubectl why-pending`, and
# kubectl_complete-why_pending to complete its arguments; people expect to find kubectl-why-pending.
include(GNUInstallDirs)

install(TARGETS kubectl-why_pending RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
foreach(alias kubectl-why-pending kubectl_complete-why_pending)
  add_custom_command(TARGET kubectl-why_pending POST_BUILD
                     COMMAND ${CMAKE_COMMAND} -E create_symlink kubectl-why_pending ${PROJECT_BINARY_DIR}/${alias})
  install(FILES ${PROJECT_BINARY_DIR}/${alias} DESTINATION ${CMAKE_INSTALL_BINDIR})
endforeach()
