clbench_library(clbench_html clbench_history)
target_link_libraries(clbench_html PRIVATE clbench_analysis fmt::fmt OpenSSL::Crypto)
file(GLOB assets CONFIGURE_DEPENDS assets/*.js assets/*.css)
clbench_embed(clbench_html html::assets ${assets})
