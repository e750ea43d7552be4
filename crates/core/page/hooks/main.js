// Installs the hooks.

import { followMessages } from './messages.js';
import {
  answerQuestions,
  declinePasskeys,
  reportClosedRoots,
  reportListeners,
  reportScriptedClicks,
} from './report.js';
import { followWork } from './work.js';
import { keepNames } from './wrap.js';

keepNames();
followWork();
followMessages();
declinePasskeys();
reportListeners();
reportClosedRoots();
reportScriptedClicks();
answerQuestions();
