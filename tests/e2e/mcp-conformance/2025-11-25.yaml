# Each of these calls a tool, resource or prompt that only the suite's own fixture server has.
server:
  - tools-call-simple-text
  - tools-call-image
  - tools-call-audio
  - tools-call-embedded-resource
  - tools-call-mixed-content
  - tools-call-error
  - tools-call-with-progress
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  - tools-call-with-logging
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  # These watch a fixture resource, which also takes a session.
  - resources-subscribe
  - resources-unsubscribe
  # A warning that there is no session, which is optional.
  - server-sse-multiple-streams:server-sse-multiple-streams-session
