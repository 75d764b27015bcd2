# MYRISCVX's instruction printer for LLVM 21, built from the files that `targetsmith tblgen` writes.
cmake_minimum_required(VERSION 3.20)
project(MYRISCVXPrinter LANGUAGES C CXX)

find_package(LLVM 21.1 REQUIRED CONFIG)
find_program(TARGETSMITH targetsmith REQUIRED)

cmake_path(SET DESCRIPTION NORMALIZE "${PROJECT_SOURCE_DIR}/../myriscvx/MYRISCVX.td")

# The depfile lists the includes, so an edit to any of them runs the generator again.
function(targetsmith_tablegen name)
  set(output "${PROJECT_BINARY_DIR}/${name}")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${TARGETSMITH}" tblgen ${ARGN} --lazy -I "${LLVM_INCLUDE_DIR}" "${DESCRIPTION}"
            -o "${output}" -d "${output}.d"
    DEPENDS "${DESCRIPTION}"
    DEPFILE "${output}.d"
    VERBATIM)
  target_sources(myriscvx-print PRIVATE "${output}")
endfunction()

add_executable(myriscvx-print myriscvx-print.cpp MYRISCVXInstPrinter.cpp)

targetsmith_tablegen(MYRISCVXGenRegisterInfo.inc -gen-register-info)
targetsmith_tablegen(MYRISCVXGenInstrInfo.inc -gen-instr-info)
targetsmith_tablegen(MYRISCVXGenAsmWriter.inc -gen-asm-writer)

target_compile_features(myriscvx-print PRIVATE cxx_std_17)
target_include_directories(myriscvx-print PRIVATE "${PROJECT_BINARY_DIR}")
target_include_directories(myriscvx-print SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(myriscvx-print PRIVATE LLVMMC)
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(myriscvx-print PRIVATE -fno-rtti)
endif()
