# Compiles a text file into a target, as the string `const char NAME[]`.
function(pmukit_embed target name file)
  set(source ${PROJECT_BINARY_DIR}/embedded/${name}.c)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${file})
  file(READ ${PROJECT_SOURCE_DIR}/${file} bytes HEX)
  # As characters, since C does not promise string literals of more than 4,095 bytes.
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  file(GENERATE OUTPUT ${source} CONTENT "const char ${name}[] = {${bytes} 0};\n")
  target_sources(${target} PRIVATE ${source})
endfunction()
