#include "reports/html.h"

#include "reports/json.h"
#include "reports/matrix.h"

namespace assay::reports {
namespace {

#pragma clang diagnostic ignored "-Wc23-extensions"
constexpr unsigned char kPage[] = {
#embed "page.html"
};
constexpr unsigned char kDiagnosis[] = {
#embed "diagnosis.js"
};

constexpr std::string_view kPlaceholder = "@REPORT@";
constexpr std::string_view kScriptPlaceholder = "@DIAGNOSIS@";

}  // namespace

// The page's script builds what is shown from the JSON report, as text nodes only.
std::string reportToHtml(const Report& report) {
  if (isMatrix(report)) return matrixHtml(report);
  std::string page(std::begin(kPage), std::end(kPage));
  page.replace(page.find(kScriptPlaceholder), kScriptPlaceholder.size(),
               std::string(std::begin(kDiagnosis), std::end(kDiagnosis)));
  const size_t place = page.find(kPlaceholder);
  std::string html(page.substr(0, place));
  // Only a '<' could end the element that holds the JSON.
  for (const char c : reportToJson(report)) html += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  return html += page.substr(place + kPlaceholder.size());
}

}  // namespace assay::reports
