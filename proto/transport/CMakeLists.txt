clbench_library(clbench_transport clbench_support gRPC::grpc++ OpenSSL::SSL)
