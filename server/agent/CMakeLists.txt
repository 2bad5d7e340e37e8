set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
clbench_protos(clbench_health_messages health.proto)
target_link_libraries(clbench_health_messages PUBLIC protobuf::libprotobuf)

clbench_library(clbench_agent clbench_host clbench_findings clbench_protocol clbench_service
                clbench_transport)
target_link_libraries(clbench_agent PRIVATE clbench_health_messages Boost::headers CLI11::CLI11
                      gRPC::grpc++_reflection spdlog::spdlog tomlplusplus::tomlplusplus)
clbench_program(clbench-agent main.cpp clbench_agent)
