#include "client/notify/delivery.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <memory>

#include "client/notify/message.h"
#include "common/model/version.h"
#include "common/os/process.h"
#include "common/os/system.h"
#include "common/text/text.h"

namespace clbench::notify {
namespace {

constexpr long kConnectSeconds = 10;

// A tarball's libcurl knows only where the system that built it keeps its authorities.
std::string authorities() {
  if (std::string chosen = os::variable("SSL_CERT_FILE"); !chosen.empty()) return chosen;
  for (const char* file : {"/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}) {
    if (os::is_present(file)) return file;
  }
  return "/etc/ssl/certs/ca-certificates.crt";
}

std::size_t discard(char* /*bytes*/, std::size_t size, std::size_t count, void* /*unused*/) {
  return size * count;
}

// An answer may repeat the URL, so only its status is told. A redirection is not followed.
std::string post(const std::string& url, const std::string& body, Seconds limit) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      curl_slist_append(curl_slist_append(nullptr, "Content-Type: application/json"), "Expect:"),
      curl_slist_free_all);
  if (!curl) return "libcurl could not start";
  const auto set = [&](CURLoption option, auto value) {
    curl_easy_setopt(curl.get(), option, value);
  };
  const std::string direct =
      join({"localhost,127.0.0.1,::1", os::variable("no_proxy"), os::variable("NO_PROXY")}, ",");
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_USERAGENT, fmt::format("clbench/{}", version()).c_str());
  set(CURLOPT_POSTFIELDS, body.c_str());
  set(CURLOPT_WRITEFUNCTION, discard);
  set(CURLOPT_CAINFO, authorities().c_str());
  set(CURLOPT_NOPROXY, direct.find('*') == std::string::npos ? direct.c_str() : "*");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  set(CURLOPT_TIMEOUT_MS, long{std::chrono::ceil<std::chrono::milliseconds>(limit).count()});
  const CURLcode code = curl_easy_perform(curl.get());
  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  // A server that has said yes has the message, however its answer ends.
  if (status == 0) return curl_easy_strerror(code);
  return status / 100 == 2 ? "" : fmt::format("the server answered with status {}", status);
}

// A user's or a timer's PATH often lacks the folders in which mail servers put it.
fs::path find_sendmail() {
  for (const std::string& folder : split(os::variable("PATH") + ":/usr/sbin:/usr/lib", ':')) {
    if (folder.starts_with('/') && os::is_present(folder + "/sendmail"))
      return folder + "/sendmail";
  }
  return {};
}

}  // namespace

std::string deliver(const Target& target, const v1::Notice& notice, Seconds limit) {
  if (target.kind == Target::Kind::kWebhook) return post(target.place, notice_json(notice), limit);
  if (target.kind == Target::Kind::kProgram)
    return clean_text(os::feed({target.place}, notice_json(notice), limit));
  const fs::path sendmail = find_sendmail();
  if (sendmail.empty()) return "there is no sendmail; install a mail server, or msmtp-mta";
  return clean_text(
      os::feed({sendmail, "-i", "--", target.place}, notice_mail(notice, target.place), limit));
}

std::vector<std::string> send_news(history::Store& store, std::span<const Target> targets,
                                   const v1::CheckReport& report) {
  // Two checks at once must not both deliver what waits.
  const os::Descriptor turn = os::lock(fs::weakly_canonical(store.path()).string() + "-notify");
  for (const Target& target : targets) store.queue_news(target.key(), report);
  std::vector<std::string> failures;
  for (const Target& target : targets) {
    const std::vector<history::QueuedNotice> waiting = store.outbox(target.key());
    for (std::size_t sent = 0; sent < waiting.size(); ++sent) {
      if (const std::string why = deliver(target, waiting[sent].notice); !why.empty()) {
        failures.push_back(
            fmt::format("could not notify {}: {}. The next check or nightly tries again, with {}",
                        target.name(), why, counted(waiting.size() - sent, "waiting message")));
        break;
      }
      store.mark_delivered(waiting[sent]);
    }
  }
  return failures;
}

}  // namespace clbench::notify
