profile_helpers = []
