profile_reports = static_library(
  'profile_reports',
  files(
    'blame.c',
    'charts.c',
    'draft.c',
    'findings.c',
    'input.c',
    'json.c',
    'main.c',
    'page.c',
    'screen.c',
    'summary.c',
    'timeline.c',
    'trace_json.c',
    'words.c',
  ),
  dependencies: tool,
)
profile_helper = {'link_whole': profile_reports, 'install': true, 'install_dir': libdir / 'minimpi'}
profile_needs = [tool, cc.find_library('m')]
profile_helpers = [executable('minimpi-profile', 'no_otf2.c', dependencies: profile_needs, kwargs: profile_helper)]

# A program of its own, so that the other runs on hosts that lack this library.
otf2 = dependency('otf2', version: '>=3.0', method: 'pkg-config', required: get_option('otf2'))
summary('Traces in OTF2 (libotf2-trace-dev)', otf2.found(), bool_yn: true)
if otf2.found()
  profile_helpers += executable(
    'minimpi-profile-otf2',
    ['otf2_definitions.c', 'trace_otf2.c'],
    dependencies: [profile_needs, otf2],
    kwargs: profile_helper,
  )
endif
