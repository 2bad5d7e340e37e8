#include "client/http/response.h"

#include "client/html/json_writer.h"

namespace clbench::http {

Response error_response(Status status, std::string_view cause) {
  html::JsonWriter json;
  return {status, kJson, json.begin_object().key("error").text(cause).end_object().take() + "\n"};
}

}  // namespace clbench::http
